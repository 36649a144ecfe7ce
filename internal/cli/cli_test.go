package cli

import (
	"os"
	"strings"
	"testing"
)

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCommandLine(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "pets.csv", "name,age\nMilo,3\n\"Luna, II\",\n")
	write(t, "more1.jsonl", `{"n": 1}`)
	write(t, "more2.jsonl", `{"n": 2}`)
	write(t, "windows.sql", "\ufeffSELECT 1 AS a;\r\n-- a comment; no statement\r\nSELECT nme\r\nFROM 'pets.csv';\r\nSELECT 3")
	write(t, "latin1.sql", "SELECT 'caf\xe9'")
	write(t, "fake.parquet", "name,age\nMilo,3\n")

	for _, c := range []struct {
		name     string
		args     []string
		stdin    string
		code     int
		out, log string // log is a part of standard error
	}{
		{
			name: "table", args: []string{"--table", "pets=pets.csv", "-e", "SELECT *, '漢\x1b[0m' AS w FROM pets"},
			out: "+----------+------+-----------+\n| name     |  age | w         |\n+----------+------+-----------+\n" +
				"| Milo     |    3 | 漢\\x1b[0m |\n| Luna, II | NULL | 漢\\x1b[0m |\n+----------+------+-----------+\n",
		},
		{name: "glob", args: []string{"--format=csv", "-e", "SELECT sum(n) AS s FROM 'more*.jsonl'"}, out: "s\n3\n"},
		{name: "standard input", args: []string{"--format=csv"}, stdin: "CREATE TEMP VIEW v AS SELECT ';' AS a; SELECT * FROM v", out: "a\n;\n"},
		{
			name: "csv tells NULL from empty", args: []string{"--format=csv", "-e", `SELECT '' AS e, NULL AS n, 'a"b,c' AS q, X'00FF' AS b`},
			out: "e,n,q,b\n\"\",,\"a\"\"b,c\",00ff\n",
		},
		{
			name: "csv keeps text from running", args: []string{"--format=csv", "-e", "SELECT '=1+1' AS `@a`, '-5' AS b, -5 AS c"},
			out: "'@a,b,c\n'=1+1,-5,-5\n", log: "--keep-formulas",
		},
		{name: "csv with formulas", args: []string{"--format=csv", "--keep-formulas", "-e", "SELECT '=1+1' AS a"}, out: "a\n=1+1\n"},
		{
			name: "json",
			args: []string{"--format=json", "--conf", "spark.sql.session.timeZone=Asia/Tokyo", "-e", `SELECT array(1.50, NULL) AS a, map(1, 'x"') AS m,
				named_struct('b', true) AS s, double('NaN') AS f, TIMESTAMP '2024-01-02 03:04:05' AS t, DATE '2024-01-02' AS d`},
			out: `{"a":[1.50,null],"m":{"1":"x\""},"s":{"b":true},"f":"NaN","t":"2024-01-02T03:04:05+09:00","d":"2024-01-02"}` + "\n",
		},
		{
			name: "an error stops a script and shows its place", args: []string{"--format=csv", "-f", "windows.sql"}, code: 1, out: "a\n1\n",
			log: "  at line 3, column 8:\n    SELECT nme\n           ^^^\n",
		},
		{name: "did you mean", args: []string{"-e", "SELECT nme FROM 'pets.csv'"}, code: 1, log: "Did you mean"},
		{name: "an error at run time", args: []string{"--format=csv", "-e", "SELECT 1 / id FROM range(1)"}, code: 1, log: "SELECT 1 / id FROM range(1)\n           ^^^^^^\n"},
		{name: "missing file", args: []string{"-e", "SELECT * FROM 'gone.parquet'"}, code: 1, log: "PATH_NOT_FOUND"},
		{name: "wrong format", args: []string{"-e", "SELECT * FROM 'fake.parquet'"}, code: 1, log: "not a Parquet file"},
		{name: "deep nesting", stdin: "SELECT " + strings.Repeat("(", 1e6) + "1", code: 1, log: "1000"},
		{name: "script that is not UTF-8", args: []string{"-f", "latin1.sql"}, code: 1, log: "invalid UTF-8"},
		{name: "idle setting", args: []string{"--conf", "spark.mastr=local", "-e", ""}, log: "spark.mastr has no effect. Did you mean `spark.master`?"},
		{name: "unsupported setting", args: []string{"--conf", "spark.sql.caseSensitive=true", "-e", ""}, code: 2, log: "only false is supported"},
		{name: "static setting", args: []string{"-e", "SET spark.master=local"}, code: 1, log: "only when the session starts"},
		{name: "bad master", args: []string{"--master", "slurm", "-e", ""}, code: 2, log: `"slurm" is not supported`},
		{name: "bad memory", args: []string{"--memory", "512", "-e", ""}, code: 2, log: "as in 512m or 4g"},
		{name: "bad table", args: []string{"--table", "pets.csv", "-e", ""}, code: 2, log: "NAME=PATH"},
		{name: "bad format", args: []string{"--format", "xml"}, code: 2, log: "use table, csv or json"},
		{name: "stray argument", args: []string{"SELECT 1"}, code: 2, log: "give SQL with -e"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var out, log strings.Builder
			code := Run(append([]string{"sql"}, c.args...), Streams{In: strings.NewReader(c.stdin), Out: &out, Err: &log})
			if code != c.code || out.String() != c.out || !strings.Contains(log.String(), c.log) || c.log == "" && log.Len() > 0 {
				t.Errorf("exit code %d, output:\n%s\nlog:\n%s\nwant %d, output:\n%s\nand in the log:\n%s", code, &out, &log, c.code, c.out, c.log)
			}
		})
	}
}
