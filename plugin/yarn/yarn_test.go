package yarn

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop"
)

func settings(text string) conf.Values {
	values := conf.Values{}
	for setting := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(setting, "=")
		values[key] = value
	}
	return values
}

func write(t *testing.T, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// opened is as for a submission, which reaches for no cluster until it is asked to.
func opened(t *testing.T, site, values string, warn func(string)) (*manager, error) {
	t.Setenv(hadoop.UserVariable, "ada")
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("YARN_CONF_DIR", filepath.Dir(write(t, "yarn-site.xml", hadoop.Site(settings(site)).XML())))
	m, err := open(t.Context(), cluster.Application{Master: scheme, Conf: settings(values), Warn: warn})
	if err != nil {
		return nil, err
	}
	return m.(*manager), nil
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		t.Errorf("got %v; want %q", got, want)
	}
}

func TestRefusals(t *testing.T) {
	_, err := opened(t, "hadoop.security.authentication=Kerberos", "", nil)
	expect(t, err, "Hadoop's settings ask for Kerberos, which is not supported")
	for values, want := range map[string]string{
		"spark.kerberos.keytab=a":                           "virga has no Kerberos",
		"spark.yarn.dist.archives=a":                        "--files",
		"spark.yarn.executor.resource.yarn.io/gpu.amount=1": "only memory and cores",
		"spark.yarn.am.memory=much":                         "Cannot set spark.yarn.am.memory",
	} {
		_, err := opened(t, "", values, nil)
		expect(t, err, want)
	}
	_, err = open(t.Context(), cluster.Application{Master: "yarn://a"})
	expect(t, err, "must be just yarn")
	for folder, want := range map[string]string{"": "needs HADOOP_CONF_DIR or YARN_CONF_DIR", t.TempDir(): "yarn-site.xml, which is not in"} {
		t.Setenv("YARN_CONF_DIR", folder)
		_, err = loadSite(nil)
		expect(t, err, want)
	}
}

func TestDriversThatCannotRun(t *testing.T) {
	for want, d := range map[string]cluster.Driver{
		"need a plug-in":     {Platform: "linux/amd64", Binary: write(t, "app", []byte("some other program"))},
		"built for darwin":   {Platform: "darwin/arm64"},
		"its node's address": {Platform: "linux/amd64", Conf: settings("spark.driver.host=a")},
	} {
		expect(t, checkDriver(d), want)
	}
}

func TestStagingRoot(t *testing.T) {
	for _, c := range [][3]string{
		{"hdfs://service", "", "hdfs://service/user/ada/.virgaStaging"},
		{"hdfs://a:9000/", "spark.yarn.stagingDir=hdfs:///tmp", "hdfs://a:9000/tmp/ada/.virgaStaging"},
		{"viewfs://a", "spark.yarn.stagingDir=hdfs://b/tmp", "hdfs://b/tmp/ada/.virgaStaging"},
		{"file:///", "", "set spark.yarn.stagingDir to hdfs://HOST/FOLDER"},
		{"hdfs://a", "spark.yarn.stagingDir=s3a://b/c", "must be an absolute path or an hdfs:// URL"},
	} {
		m, err := opened(t, "fs.defaultFS="+c[0], c[1], nil)
		if err != nil {
			t.Fatal(err)
		}
		root, err := m.stagingRoot()
		expect(t, fmt.Sprint(root, err), c[2])
	}
}

func TestSizes(t *testing.T) {
	for values, want := range map[string]string{
		"": "1408 MiB and 1 core", "spark.executor.memory=10g spark.executor.cores=4": "11264 MiB and 4 cores", "spark.executor.memoryOverhead=100": "1124 MiB",
	} {
		m, err := opened(t, "", values, nil)
		if err != nil {
			t.Fatal(err)
		}
		offers, _ := m.Offers(t.Context())
		expect(t, m.sizeOf(offers[0].Type), want)
	}
}

func TestIdleKeysAreWarnedOf(t *testing.T) {
	var warnings []string
	_, err := opened(t, "", "spark.yarn.queu=a spark.yarn.appMasterEnv.A=b spark.hadoop.yarn.a=b", func(message string) { warnings = append(warnings, message) })
	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], queue.Name) {
		t.Error("got", warnings, err)
	}
	if !conf.IsHeeded(queue.Name, scheme) || conf.IsHeeded(queue.Name, "local") {
		t.Error("a queue must count on YARN alone")
	}
}

func TestEverySettingIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/yarn.md")
	if err != nil {
		t.Fatal(err)
	}
	either := strings.NewReplacer("driver.", "ROLE.", "executor.", "ROLE.")
	for _, key := range slices.Concat(conf.Declared(), vocabulary.Families) {
		if !conf.IsHeeded(key, "local") && !strings.Contains(string(manual), key) && !strings.Contains(string(manual), either.Replace(key)) {
			t.Errorf("docs/yarn.md lacks %s", key)
		}
	}
}
