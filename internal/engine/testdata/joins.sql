CREATE TEMP VIEW l AS SELECT * FROM VALUES (1, 'a'), (2, 'b'), (2, 'bb'), (3, 'c'), (NULL, 'n') AS l(k, x)

CREATE TEMP VIEW r AS SELECT * FROM VALUES (2, 20), (2, 21), (3, NULL), (4, 40), (NULL, 0) AS r(k, y)

SELECT * FROM l JOIN r ON l.k = r.k
----
k: int | x: string | k: int | y: int
2 | b | 2 | 20
2 | b | 2 | 21
2 | bb | 2 | 20
2 | bb | 2 | 21
3 | c | 3 | NULL

SELECT * FROM l LEFT JOIN r ON l.k = r.k AND y > 20
----
k: int | x: string | k: int | y: int
1 | a | NULL | NULL
2 | b | 2 | 21
2 | bb | 2 | 21
3 | c | NULL | NULL
NULL | n | NULL | NULL

SELECT * FROM l RIGHT JOIN r ON l.k = r.k AND x <> 'b'
----
k: int | x: string | k: int | y: int
2 | bb | 2 | 20
2 | bb | 2 | 21
3 | c | 3 | NULL
NULL | NULL | 4 | 40
NULL | NULL | NULL | 0

SELECT * FROM l FULL JOIN r ON l.k = r.k AND x = 'b'
----
k: int | x: string | k: int | y: int
1 | a | NULL | NULL
2 | b | 2 | 20
2 | b | 2 | 21
2 | bb | NULL | NULL
3 | c | NULL | NULL
NULL | NULL | 3 | NULL
NULL | NULL | 4 | 40
NULL | NULL | NULL | 0
NULL | n | NULL | NULL

SELECT * FROM l FULL JOIN r USING (k)
----
k: int | x: string | y: int
1 | a | NULL
2 | b | 20
2 | b | 21
2 | bb | 20
2 | bb | 21
3 | c | NULL
4 | NULL | 40
NULL | NULL | 0
NULL | n | NULL

SELECT k, l.k, r.k FROM l NATURAL RIGHT JOIN r
----
k: int | k: int | k: int
2 | 2 | 2
2 | 2 | 2
2 | 2 | 2
2 | 2 | 2
3 | 3 | 3
4 | NULL | 4
NULL | NULL | NULL

SELECT * FROM l LEFT SEMI JOIN r ON l.k = r.k
----
k: int | x: string
2 | b
2 | bb
3 | c

SELECT * FROM l LEFT ANTI JOIN r ON l.k = r.k AND y IS NOT NULL
----
k: int | x: string
1 | a
3 | c
NULL | n

SELECT x, y FROM l JOIN r ON l.k <=> r.k WHERE l.k IS NULL
----
x: string | y: int
n | 0

SELECT x, y FROM l LEFT JOIN r ON l.k > r.k
----
x: string | y: int
a | NULL
b | NULL
bb | NULL
c | 20
c | 21
n | NULL

SELECT x, y FROM l FULL JOIN r ON l.k * 20 < y - 25
----
x: string | y: int
NULL | 0
NULL | 20
NULL | 21
NULL | 40
NULL | NULL
a | NULL
b | NULL
bb | NULL
c | NULL
n | NULL

SELECT count(*) FROM l CROSS JOIN r, l AS m
----
count(1): bigint
125

SELECT x, y FROM l JOIN r ON l.k = r.k OR y = 0 AND x = 'a'
----
x: string | y: int
a | 0
b | 20
b | 21
bb | 20
bb | 21
c | NULL

SELECT x FROM l LEFT JOIN r ON l.k = r.k WHERE y IS NULL
----
x: string
a
c
n

SELECT a.x, b.x FROM l a JOIN l b ON a.k = b.k AND a.x < b.x
----
x: string | x: string
b | bb

SELECT x, s FROM l JOIN VALUES ('02'), ('3') AS t(s) ON k = s
----
x: string | s: string
b | 02
bb | 02
c | 3

SELECT a, b FROM VALUES (0D), (double('NaN')) AS s(a) JOIN VALUES (-0D), (double('NaN')) AS t(b) ON a = b
----
a: double | b: double
0.0 | -0.0
NaN | NaN

SELECT a FROM VALUES (array(1, NULL)), (array(2)) AS s(a) JOIN VALUES (array(1, NULL)) AS t(b) ON a = b
----
a: array<int>
[1, null]

SELECT * FROM l LEFT JOIN (SELECT k, 7 AS seven FROM r) USING (k) WHERE x IN ('a', 'c')
----
k: int | x: string | seven: int
1 | a | NULL
3 | c | 7

SELECT * FROM l FULL JOIN (SELECT * FROM r WHERE false) e ON l.k = e.k
----
k: int | x: string | k: int | y: int
1 | a | NULL | NULL
2 | b | NULL | NULL
2 | bb | NULL | NULL
3 | c | NULL | NULL
NULL | n | NULL | NULL

SELECT k FROM l JOIN r ON l.k = r.k
----
error AMBIGUOUS_REFERENCE

SELECT * FROM l JOIN r USING (x)
----
error UNRESOLVED_USING_COLUMN_FOR_JOIN

CREATE TEMP VIEW spans AS SELECT * FROM VALUES (1, 9), (2, 2), (3, 4), (4, 3), (NULL, 5), (3, NULL) AS spans(lo, hi)

SELECT k, x, lo, hi FROM l LEFT JOIN spans ON k BETWEEN lo AND hi
----
k: int | x: string | lo: int | hi: int
1 | a | 1 | 9
2 | b | 1 | 9
2 | b | 2 | 2
2 | bb | 1 | 9
2 | bb | 2 | 2
3 | c | 1 | 9
3 | c | 3 | 4
NULL | n | NULL | NULL

SELECT k, x, lo, hi FROM l FULL JOIN spans ON k > lo AND k < hi
----
k: int | x: string | lo: int | hi: int
1 | a | NULL | NULL
2 | b | 1 | 9
2 | bb | 1 | 9
3 | c | 1 | 9
NULL | NULL | 2 | 2
NULL | NULL | 3 | 4
NULL | NULL | 3 | NULL
NULL | NULL | 4 | 3
NULL | NULL | NULL | 5
NULL | n | NULL | NULL

SELECT x FROM l WHERE NOT EXISTS (SELECT * FROM spans WHERE hi <= k)
----
x: string
a
n

SELECT a, b FROM VALUES (0D), (double('NaN')), (double('-Infinity')) AS s(a) JOIN VALUES (-0D), (double('NaN')) AS t(b) ON a >= b
----
a: double | b: double
0.0 | -0.0
NaN | -0.0
NaN | NaN

SELECT a, b FROM VALUES ('a long start, 1'), ('a long start, 3') AS s(a) JOIN VALUES ('a long start, 2'), ('') AS t(b) ON a < b
----
a: string | b: string
a long start, 1 | a long start, 2

SELECT a, b FROM VALUES (array(1, 2)), (array(3)) AS s(a) JOIN VALUES (array(1)), (array(2)) AS t(b) ON a > b
----
a: array<int> | b: array<int>
[1, 2] | [1]
[3] | [1]
[3] | [2]

SELECT a, b FROM VALUES (-9223372036854775808L), (9223372036854775807L), (NULL) AS s(a) JOIN VALUES (-9223372036854775808L), (9223372036854775807L), (NULL) AS t(b) ON a <= b
----
a: bigint | b: bigint
-9223372036854775808 | -9223372036854775808
-9223372036854775808 | 9223372036854775807
9223372036854775807 | 9223372036854775807

SELECT a, b FROM VALUES (-1e30BD), (1BD), (1e30BD) AS s(a) JOIN VALUES (-1e29BD), (2BD) AS t(b) ON a < b
----
a: decimal(31,0) | b: decimal(30,0)
-1000000000000000000000000000000 | -100000000000000000000000000000
-1000000000000000000000000000000 | 2
1 | 2
