package ml_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/virga/virga"
	"github.com/virga/virga/internal/rdd/rddtest"
	"github.com/virga/virga/ml"
)

// sample is a pipeline of each kind of model in the first format. It must always load, so it is never written again.
const sample = "testdata/format1"

func TestTheFirstFormatLoads(t *testing.T) {
	s := rddtest.Session(t, "local[2]")
	made := must(ml.Load(t.Context(), s, sample)).Transform(accounts(t, s).Where(virga.Col("id").Eq(8)))
	got := map[string]string{}
	for _, field := range must(made.Schema(t.Context())) {
		got[field.Name] = column[string](t, made.Select(virga.Col(field.Name).Cast("string").As("text")), "text")[0]
	}
	for name, want := range map[string]string{
		"hot":       "(1,[],[])",
		"imputed":   "3",
		"bucket":    "1.0",
		"standard":  "[-1.4118,-0.9954,0.7059]",
		"stretched": "[0.0,0.1666,0.75]",
		"shrunk":    "[0.0,0.1666,0.75]",
		"robust":    "[0.0,0.25,1.5]",
		"projected": "[-1.0251,2.9914]",
		"weighed":   "(2,[1],[1.0919])",
		"line":      "0.7069",
		"logistic":  "[0.4092,0.5907]",
		"bayes":     "[0.3463,0.6536]",
		"tree":      "0.8831",
		"forest":    "[0.1774,0.8225]",
		"boosted":   "0.8908",
		"cluster":   "0",
		"rated":     "0.7104",
	} {
		equal(t, name+" "+digits.ReplaceAllString(got[name], "$1"), name+" "+want)
	}
}

// digits matches a fraction, whose last places differ between processors.
var digits = regexp.MustCompile(`(\.\d{4})\d+`)

func TestDamagedModelsAreRefused(t *testing.T) {
	s := rddtest.Session(t, "local[2]")
	for _, c := range []struct{ pattern, from, to, want string }{
		{"metadata/*", `"virgaFormat":1`, `"virgaFormat":2`, "format 2"},
		{"stages/00_*/metadata/*", `"sparkVersion":"4`, `"sparkVersion":"2`, "only what Spark 3.0 or later has saved"},
		{"stages/00_*/metadata/*", `"inputCol"`, `"inputColumn"`, "`inputColumn` of StringIndexerModel is not supported"},
		{"stages/00_*/data/*", "PAR1", "", "in its folder `data`"},
	} {
		path := t.TempDir()
		equal(t, os.CopyFS(path, os.DirFS(sample)), nil)
		file := slices.Max(must(filepath.Glob(filepath.Join(path, c.pattern))))
		equal(t, os.WriteFile(file, bytes.ReplaceAll(must(os.ReadFile(file)), []byte(c.from), []byte(c.to)), 0o600), nil)
		failsWith(t, errorOf(ml.Load(t.Context(), s, path)), c.want)
	}
}
