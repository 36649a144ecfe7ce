-- Work that the TPC suites lack. A query has a name, Spark's text, and then DuckDB's if that differs.

-- group short strings
SELECT count(*), max(n), sum(total) FROM (SELECT name, count(*) AS n, sum(quantity) AS total FROM events GROUP BY name);
-- group long strings
SELECT count(*), max(n), sum(total) FROM (SELECT url, count(*) AS n, sum(quantity) AS total FROM events GROUP BY url);
-- group sparse keys
SELECT count(*), max(n), sum(total) FROM (SELECT user_id, count(*) AS n, sum(quantity) AS total FROM events GROUP BY user_id);
-- group composite keys
SELECT count(*), max(n) FROM (SELECT country, day, name, count(*) AS n FROM events GROUP BY country, day, name);
-- group unique keys
SELECT count(*), max(n) FROM (SELECT user_id, ts, count(*) AS n FROM events GROUP BY user_id, ts);
-- group doubles
SELECT count(*), max(n) FROM (SELECT round(price, 1) AS p, count(*) AS n FROM events GROUP BY p);
-- group skewed
SELECT hot, count(*) AS n, min(name), max(ts) FROM events GROUP BY hot ORDER BY n DESC, hot LIMIT 10;
-- group nulls
SELECT country, count(note), min(note), avg(score), count(*) FILTER (WHERE score IS NULL) FROM events GROUP BY country ORDER BY country;
-- group structs
SELECT count(*), max(n) FROM (SELECT address, count(*) AS n FROM events GROUP BY address);

-- join short strings
SELECT count(*), sum(e.quantity), min(n.first) FROM events e JOIN (SELECT name, min(user_id) AS first FROM users GROUP BY name) n USING (name);
-- join long strings
SELECT category, count(*), sum(quantity) FROM events JOIN pages USING (url) GROUP BY category ORDER BY category;
-- join sparse keys
SELECT region, count(*), sum(quantity), max(email) FROM events JOIN users USING (user_id) GROUP BY region ORDER BY region;
-- join composite keys
SELECT count(*), sum(quantity), count(region) FROM events e LEFT JOIN users u ON e.user_id = u.user_id AND e.country = u.country;
-- join skewed
SELECT count(*), sum(e.quantity + p.category) FROM events e JOIN pages p ON e.hot = p.number;
-- join large
SELECT count(*), sum(a.quantity * b.quantity) FROM events a JOIN events b ON a.user_id = b.user_id AND a.day = b.day;
-- join anti
SELECT count(*) FROM users u WHERE NOT EXISTS (SELECT 1 FROM events e WHERE e.user_id = u.user_id AND e.price > 500);
-- join ranges
SELECT band, count(*) FROM events JOIN (SELECT number AS band, number * 5.0 AS low FROM pages WHERE number < 200) ON price >= low AND price < low + 5
GROUP BY band ORDER BY band;

-- distinct several
SELECT count(DISTINCT user_id), count(DISTINCT name), count(DISTINCT day), sum(quantity) FROM events;
-- distinct by group
SELECT country, count(DISTINCT user_id), count(DISTINCT url), sum(DISTINCT quantity) FROM events GROUP BY country ORDER BY country;
-- distinct rows
SELECT count(*) FROM (SELECT DISTINCT name, country, quantity FROM events);

-- window rank
SELECT count(*), sum(quantity) FROM (SELECT quantity, row_number() OVER (PARTITION BY user_id ORDER BY ts DESC, id) AS n FROM events) WHERE n <= 2;
-- window running
SELECT max(total), sum(total) FROM (SELECT sum(quantity) OVER (PARTITION BY country ORDER BY id) AS total FROM events);
-- window moving
SELECT sum(most), avg(mean) FROM (SELECT max(quantity) OVER w AS most, avg(price) OVER w AS mean FROM events
WINDOW w AS (PARTITION BY name ORDER BY id ROWS BETWEEN 10 PRECEDING AND CURRENT ROW));
-- window lag
SELECT count(*) FROM (SELECT day, lag(day) OVER (PARTITION BY user_id ORDER BY id) AS before FROM events) WHERE day = before;
-- window whole
SELECT sum(place % 1000) FROM (SELECT rank() OVER (ORDER BY price) AS place FROM events);
-- window share
SELECT max(share) FROM (SELECT price / sum(price) OVER (PARTITION BY name) AS share FROM events);

-- sort numbers
SELECT user_id, id FROM events ORDER BY user_id, id OFFSET 4999995;
-- sort strings
SELECT url, id FROM events ORDER BY url, id OFFSET 4999995;
-- sort wide
SELECT country, price, id, name, ts, note FROM events ORDER BY country, price DESC, id OFFSET 4999995;
-- sort top
SELECT id, url, price FROM events ORDER BY price DESC, id LIMIT 100;

-- strings case
SELECT max(upper(url)), min(lower(name)), sum(length(trim(url))) FROM events;
-- strings pieces
SELECT max(substring(url, 30, 12) || '/' || name), sum(instr(url, 'item')), max(replace(url, 'example', 'x')) FROM events;
-- strings split
SELECT split_part(url, '/', 4) AS section, count(*) FROM events GROUP BY section ORDER BY section;
-- strings like
SELECT count(*) FILTER (WHERE url LIKE '%shop%99%'), count(*) FILTER (WHERE name ILIKE 'NAME 1%'), count(*) FILTER (WHERE url LIKE '%7') FROM events;
-- strings casts
SELECT max(CAST(user_id AS STRING)), sum(CAST(substring(name, 6) AS INT)), max(CAST(day AS STRING)) FROM events;
-- strings digests
SELECT max(md5(url)) FROM events;
-- regex match
SELECT count(*) FROM events WHERE url RLIKE '/(shop|news)/item-[0-9]*7\\?';
SELECT count(*) FROM events WHERE regexp_matches(url, '/(shop|news)/item-[0-9]*7\?');
-- regex extract
SELECT max(regexp_extract(url, 'item-([0-9]+)', 1)) FROM events;
-- regex replace
SELECT max(regexp_replace(email, '[0-9]+', '#')) FROM users;
SELECT max(regexp_replace(email, '[0-9]+', '#', 'g')) FROM users;
-- dates parts
SELECT year(ts) AS y, month(ts) AS m, sum(hour(ts)), sum(dayofyear(day)), sum(weekofyear(day)) FROM events GROUP BY y, m ORDER BY y, m;
-- dates truncate
SELECT count(*), max(n) FROM (SELECT date_trunc('hour', ts) AS h, count(*) AS n FROM events GROUP BY h);
-- dates arithmetic
SELECT max(ts + INTERVAL 1 MONTH), max(last_day(day)), sum(datediff(day, DATE '2020-01-01')) FROM events;
SELECT max(ts + INTERVAL 1 MONTH), max(last_day(day)), sum(day - DATE '2020-01-01') FROM events;
-- dates format
SELECT max(date_format(ts, 'yyyy-MM-dd HH:mm')), max(to_date(CAST(day AS STRING), 'yyyy-MM-dd')) FROM events;
SELECT max(strftime(ts, '%Y-%m-%d %H:%M')), max(strptime(CAST(day AS STRING), '%Y-%m-%d')::DATE) FROM events;

-- doubles maths
SELECT sum(sqrt(price) * ln(price + 1)), sum(exp(-price / 100)), sum(pow(price, 1.5)), sum(sin(price)) FROM events;
-- doubles statistics
SELECT country, stddev(price), corr(price, quantity), avg(price * quantity) FROM events GROUP BY country ORDER BY country;
-- doubles median
SELECT country, median(price) FROM events GROUP BY country ORDER BY country;
-- nulls expressions
SELECT sum(coalesce(score, price)), count(nullif(note, 'note 7')), sum(CASE WHEN score > 0.5 THEN 1 WHEN note IS NULL THEN 2 ELSE 3 END) FROM events;

-- nested explode
SELECT tag, count(*) FROM (SELECT explode(tags) AS tag FROM events) GROUP BY tag ORDER BY tag;
SELECT tag, count(*) FROM (SELECT unnest(tags) AS tag FROM events) GROUP BY tag ORDER BY tag;
-- nested lists
SELECT count(*) FILTER (WHERE array_contains(tags, 'tag 7')), sum(size(tags)), max(try_element_at(tags, 1)) FROM events;
SELECT count(*) FILTER (WHERE list_contains(tags, 'tag 7')), sum(len(tags)), max(tags[1]) FROM events;
-- nested fields
SELECT address.city, count(*) FROM events WHERE address.zip < 100 GROUP BY address.city ORDER BY 1;
-- nested collect
SELECT sum(size(all)) FROM (SELECT collect_list(quantity) AS all FROM events GROUP BY user_id);
SELECT sum(len("all")) FROM (SELECT list(quantity) AS "all" FROM events GROUP BY user_id);
-- nested json
SELECT sum(CAST(get_json_object(profile, '$.age') AS INT)), max(get_json_object(profile, '$.home.city')) FROM users;
SELECT sum(CAST(profile ->> '$.age' AS INT)), max(profile ->> '$.home.city') FROM users;

-- zstd by pyarrow
SELECT country, sum(quantity), max(price), max(url), min(name), max(ts), count(note) FROM by_pyarrow GROUP BY country ORDER BY country;
-- zstd by pyarrow, filtered
SELECT count(*), max(url) FROM by_pyarrow WHERE quantity = 7 AND price < 100;
-- zstd by Spark
SELECT country, sum(quantity), max(price), max(url), min(name), max(ts), count(note) FROM by_spark GROUP BY country ORDER BY country;
-- zstd by Spark, filtered
SELECT count(*), max(url) FROM by_spark WHERE quantity = 7 AND price < 100;

-- look up a sorted key
SELECT id, name, url, price FROM events WHERE id = 3141592;
-- look up a list of keys
SELECT id, name, url, price FROM by_spark WHERE id IN (17, 2718281, 4999999) ORDER BY id;
-- look up a string
SELECT id, price FROM events WHERE name = 'name 4242' ORDER BY id;
-- look up a sparse key
SELECT id, url FROM by_pyarrow WHERE user_id = (SELECT max(user_id) FROM users) ORDER BY id;
-- look up a time range
SELECT count(*), sum(quantity) FROM events WHERE ts BETWEEN '2024-03-01' AND '2024-03-02';
