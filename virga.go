// Package virga runs SQL, DataFrames and Go functions over large data sets, on one machine or on many.
//
// A program calls [Main], makes a [DataFrame], a [Dataset] or an [RDD] from its [Session], transforms it, and runs an action:
//
//	func main() { virga.Main(run) }
//
//	func run(ctx context.Context, s *virga.Session) error {
//		counts, err := s.TextFile("books/*.txt").FlatMap(strings.Fields).
//			MapToPair(func(word string) (string, int) { return word, 1 }).
//			ReduceByKey(func(a, b int) int { return a + b }).Collect(ctx)
//		fmt.Println(counts)
//		return err
//	}
//
// Workers run the program's own binary. A function that is given to an RDD must
// capture no variables, and sees no change to a global variable after init: give it its data with [Bind].
package virga

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/render"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/worker"
)

// Main is the body of a program's main function. In a worker process it runs tasks, and never returns.
//
// Otherwise it adds -master URL and -conf KEY=VALUE to the standard flags, parses
// those, and calls run with a new session. An interrupt cancels the context.
// If run returns an error, Main prints it and exits with the status 1.
func Main(run func(ctx context.Context, s *Session) error) {
	ServeIfWorker()
	settings := map[string]string{}
	flag.Func("master", "the cluster's `URL`, such as local[4], spark://HOST:PORT or sc://HOST:PORT (default local[*])", func(url string) error {
		settings[conf.Master.Name] = url
		return nil
	})
	flag.Func("conf", "a setting, as `KEY=VALUE`; may be repeated", func(setting string) error {
		key, value, ok := strings.Cut(setting, "=")
		if !ok || key == "" {
			return errors.New("write it as KEY=VALUE")
		}
		settings[key] = value
		return nil
	})
	flag.Parse()
	if err := runInSession(settings, run); err != nil {
		tell(err.Error())
		os.Exit(1)
	}
}

func runInSession(settings map[string]string, run func(context.Context, *Session) error) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second interrupt ends a program that heeds no context.
	s, err := NewSession(ctx, settings)
	if err != nil {
		return err
	}
	if s.local != nil {
		defer func() { fmt.Fprint(os.Stderr, render.Bill(s.local.Driver.Bill())) }()
		s.local.Driver.GovernProcess()
		s.local.UI.Announce(os.Stderr)
	}
	err = errors.New("the program has panicked") // It stays if run never returns.
	defer func() { err = errors.Join(err, s.CloseWithError(err)) }()
	return run(ctx, s)
}

func programName() string { return filepath.Base(os.Args[0]) }

func tell(message string) { fmt.Fprintf(os.Stderr, "%s: %s\n", programName(), message) }

// ServeIfWorker runs tasks and exits, if a driver has started this process as a worker, and otherwise returns at once.
// A program that uses [NewSession] in place of [Main] calls it first in main or TestMain.
func ServeIfWorker() { worker.ServeIfAsked() }

// Bind returns a function that behaves as build(arg) does, and that may be given to an RDD.
// It takes a copy of arg now. Each task calls build, which must capture no variables, with a copy of its own.
//
//	longer := virga.Bind(n, func(n int) func(string) bool {
//		return func(line string) bool { return len(line) > n }
//	})
func Bind[A, F any](arg A, build func(A) F) F { return ship.Bind(arg, build) }

// BindMethod is [Bind] for generic code, where every function literal captures the type arguments around it.
// It takes a copy of receiver now, and each task calls the method Func of a copy of its own.
func BindMethod[F any](receiver interface{ Func() F }) F { return ship.BindMethod(receiver) }

// Fail ends the task in which it is called, with an error. It does not return.
// Call it from the goroutine on which virga called your function.
func Fail(err error) { rdd.Fail(err) }

// File returns the local path of one of the files in the setting spark.files, by its base name, on the driver or in a task.
func File(name string) (string, error) { return worker.File(name) }
