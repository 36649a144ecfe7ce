package cli

import (
	"os"
	"strings"
	"testing"
)

func TestClusterCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("VIRGA_SECRET", "")
	if err := os.WriteFile("app", []byte("#!/bin/sh\necho \"$VIRGA_CONF\" \"$@\"; exit 5\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, "defaults.conf", "spark.master local[1]\nspark.app.name file\nspark.executor.cores 1\n")

	for _, c := range []struct {
		line string
		code int
		want string // a part of the output
	}{
		{
			"submit --name flag --conf spark.app.name=conf -c spark.master=local[2] --properties-file defaults.conf app --name -x", 5,
			`{"spark.app.name":"flag","spark.executor.cores":"1","spark.master":"local[2]"} --name -x` + "\n",
		},
		{
			"submit --num-executors 2 --executor-cores 3 --executor-memory 4g --driver-memory 5g --total-executor-cores 6 app", 5,
			`"spark.cores.max":"6","spark.driver.memory":"5g","spark.executor.cores":"3","spark.executor.instances":"2","spark.executor.memory":"4g"`,
		},
		{"submit --conf spark.authenticate.secret=s app", 5, "other users can read a command line"},
		{"submit", 2, "give an application"},
		{"submit --class org.example.Main job.jar", 2, "--class is not supported: virga submit runs Go and Python"},
		{"submit job.jar", 2, "Spark Connect"},
		{"submit --supervise app", 2, "--supervise needs --deploy-mode cluster"},
		{"submit --executor-memory 512 app", 2, "as in 512m or 4g"},
		{"submit --num-executors 0 app", 2, "spark.executor.instances"},
		{"submit --deploy-mode remote app", 2, "one of client, cluster"},
		{"submit --deploy-mode cluster app", 2, "needs the master of a cluster"},
		{"submit --conf spark.master app", 2, "KEY=VALUE"},
		{"submit --conf spark.authenticate=false app", 2, "only true is supported"},
		{"submit --properties-file gone.conf app", 2, "no such file"},
		{"submit --status driver-1", 2, "need the master of a cluster"},
		{"submit --kill driver-1 app", 2, "only one of"},
		{"master --host 0.0.0.0 --port 0", 1, "run `virga secret > FILE`"},
		{"master --port 0 --timeout 5", 2, "--timeout must be a time with its unit"},
		{"master --port 0 -c spark.deploy.recoveryMode=FILESYSTEM", 2, "one of NONE, ZOOKEEPER"},
		{"master --port 0 -c spark.deploy.zookeeper.url=zk://a", 2, "HOST:PORT,HOST:PORT"},
		{"master --port 0 -c spark.deploy.recoverymode=ZOOKEEPER", 2, "no setting spark.deploy.recoverymode"},
		{"worker", 2, "give the master's URL"},
		{"worker local --work-dir work", 1, "must have the form spark://HOST:PORT"},
		{"worker local --cores 0", 2, "--cores must be from 1"},
		{"worker local --memory 1m", 2, "at least 16m"},
	} {
		var out strings.Builder
		if code := Run(strings.Fields(c.line), Streams{Out: &out, Err: &out}); code != c.code || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: exit code %d, output:\n%s\nwant %d and %q", c.line, code, &out, c.code, c.want)
		}
	}
}

func TestSecretIsNewAndPrivate(t *testing.T) {
	t.Chdir(t.TempDir())
	var other strings.Builder
	Run([]string{"secret"}, Streams{Out: &other})
	write(t, "secret", "")
	file, err := os.OpenFile("secret", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	Run([]string{"secret"}, Streams{Out: file})
	info, _ := file.Stat()
	if secret, _ := os.ReadFile("secret"); len(secret) < 40 || string(secret) == other.String() || info.Mode() != 0o600 {
		t.Errorf("got %q, with the mode %v, after %q", secret, info.Mode(), &other)
	}
}
