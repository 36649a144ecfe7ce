//go:build integration && linux

// Package yarn runs applications on a real ResourceManager, two NodeManagers and HDFS, all on loopback.
//
// The test's binary is also the virga command and the application, so that nothing else is linked, and what is staged is small.
package yarn

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/virga/virga"
	"github.com/virga/virga/internal/cli"
	"github.com/virga/virga/internal/cluster/clustertest"
	_ "github.com/virga/virga/plugin/yarn"
)

// patience is how long anything may take before it counts as stuck.
const patience = 2 * time.Minute

var isLong = flag.Bool("long", false, "run all TPC-H queries, and the faults of the cluster itself")

var self = must(os.Executable())

func TestMain(m *testing.M) {
	clustertest.ServeIfAsked()
	virga.ServeIfWorker()
	switch {
	case len(os.Args) > 1 && os.Args[1] == "virga":
		os.Exit(cli.Run(os.Args[2:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
	case len(os.Args) > 1 && jobs[os.Args[1]] != nil:
		virga.Main(jobs[os.Args[1]])
		os.Exit(0)
	}
	// The tests mostly wait, so more of them run at once than there are cores.
	os.Args = slices.Insert(os.Args, 1, "-test.parallel=8")
	defer startCluster()()
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// read returns a file's text, which is empty if there is no such file yet.
func read(path string) string {
	text, _ := os.ReadFile(path)
	return string(text)
}

func write(path, text string) string {
	check(os.WriteFile(path, []byte(text), 0o644))
	return path
}

func await(what string, holds func() bool) error {
	for start := time.Now(); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > patience {
			return fmt.Errorf("it is still not so that %s", what)
		}
	}
	return nil
}
