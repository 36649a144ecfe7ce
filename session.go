package virga

import (
	"context"
	"errors"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/virga/virga/internal/client"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/connect"
	"github.com/virga/virga/internal/driver"
	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/rdd"
	pb "github.com/virga/virga/sparkpb"
)

// Session is a program's hold on a cluster. It is safe for concurrent use, and jobs that run at once share the cores.
type Session struct {
	backend backend
	// These are nil in a session on a Spark Connect server.
	local *connect.Session
	app   *rdd.App

	mu    sync.Mutex
	rules []Rule
}

// isBudgetTaken keeps several sessions from each spending the budget that virga submit was given.
var isBudgetTaken atomic.Bool

func init() {
	rdd.DriverOf = func(session any) (*driver.Driver, error) {
		if s := session.(*Session); s.local != nil {
			return s.local.Driver, nil
		}
		return nil, errRemote
	}
}

// NewSession starts a session, which must be closed. Its settings, such as spark.master, override those
// of virga submit. A setting that has no effect gets a warning on standard error. See [ServeIfWorker].
//
// With the master sc://HOST:PORT, DataFrames run on that Spark Connect server, which may be Spark's own.
func NewSession(ctx context.Context, settings map[string]string) (*Session, error) {
	values, err := conf.Inherited()
	if err != nil {
		return nil, err
	}
	if _, isOwn := settings[conf.Budget.Name]; !isOwn && conf.Budget.In(values) > 0 && isBudgetTaken.Swap(true) {
		return nil, errors.New("the budget of this run belongs to its first session; use that one, or give this one its own " + conf.Budget.Name)
	}
	maps.Copy(values, settings)
	if strings.HasPrefix(values[conf.Master.Name], client.Scheme) {
		return dial(ctx, values)
	}
	values[conf.AppName.Name] = conf.AppName.Or(values, programName())
	e, err := engine.NewSession(ctx, values, warn)
	if err != nil {
		return nil, err
	}
	local := connect.NewSession(e)
	return &Session{backend: local, local: local, app: e.RDDs}, nil
}

func warn(message string) { tell("warning: " + message) }

func dial(ctx context.Context, values conf.Values) (*Session, error) {
	if conf.PlanFile.In(values) != "" {
		return nil, errors.New("a Spark Connect server would run the job that is only to be planned")
	}
	remote, err := client.Dial(values[conf.Master.Name])
	if err != nil {
		return nil, err
	}
	delete(values, conf.Master.Name)
	delete(values, conf.AppName.Name)
	// Limits that the server cannot keep are an error, and other settings get a warning.
	sets := map[bool]*pb.ConfigRequest_Set{false: {Silent: new(true)}, true: {}}
	for key, value := range values {
		set := sets[key == conf.Budget.Name || key == conf.Deadline.Name]
		set.Pairs = append(set.Pairs, &pb.KeyValue{Key: key, Value: &value})
	}
	for _, set := range sets {
		response, err := remote.Configure(ctx, &pb.ConfigRequest_Operation{OpType: &pb.ConfigRequest_Operation_Set{Set: set}})
		if err != nil {
			return nil, errors.Join(err, remote.Close())
		}
		for _, message := range response.Warnings {
			warn(message)
		}
	}
	return &Session{backend: remote}, nil
}

// Set changes one of SQL's settings, such as spark.sql.session.timeZone, for the actions that start after it.
func (s *Session) Set(ctx context.Context, key, value string) error {
	set := &pb.ConfigRequest_Set{Pairs: []*pb.KeyValue{{Key: key, Value: &value}}}
	_, err := s.backend.Configure(ctx, &pb.ConfigRequest_Operation{OpType: &pb.ConfigRequest_Operation_Set{Set: set}})
	return err
}

// Close ends the session's jobs and workers, and removes its checkpoints.
func (s *Session) Close() error { return s.backend.Close() }

// CloseWithError is [Session.Close] for a program that ends with an error, which may be nil.
// A cluster that keeps a record of its applications, as YARN does, then has this one as failed, with that cause.
func (s *Session) CloseWithError(cause error) error {
	if s.local != nil {
		s.local.Driver.RecordFailure(cause)
	}
	return s.Close()
}

// Parallelism returns the setting spark.default.parallelism, or else the number of the cluster's cores. On a server it is 1.
func (s *Session) Parallelism() int {
	if s.app == nil {
		return 1
	}
	return s.app.Parallelism()
}

// onCluster returns a new RDD, or one that says why a server can have none.
func onCluster[T any](s *Session, create func() *rdd.Data[T]) *rdd.Data[T] {
	if s.app == nil {
		return rdd.Refused[T](errRemote)
	}
	return create()
}

// Parallelize returns an RDD of a copy of values. A number of partitions may follow; the default is [Session.Parallelism].
func (s *Session) Parallelize[T any](values []T, partitions ...int) RDD[T] {
	return RDD[T]{onCluster(s, func() *rdd.Data[T] { return rdd.Parallelize(s.app, values, partitions) })}
}

// Range returns the numbers from start up to end, without end, in steps that may be negative.
func (s *Session) Range(start, end, step int64, partitions ...int) RDD[int64] {
	return RDD[int64]{onCluster(s, func() *rdd.Data[int64] { return rdd.Range(s.app, start, end, step, partitions) })}
}

// TextFile returns the lines of a file, a folder or a glob, which the first action lists and every worker
// must see. A file that ends in .gz is decompressed. A line ends in LF, CR LF or CR, and may have 128 MiB.
// By default each core gets as many partitions, of at most 32 MiB.
func (s *Session) TextFile(path string, partitions ...int) RDD[string] {
	return RDD[string]{onCluster(s, func() *rdd.Data[string] { return rdd.TextFile(s.app, path, partitions) })}
}

// WholeTextFiles is [Session.TextFile] that returns each file's absolute path and whole text, of up to 128 MiB.
func (s *Session) WholeTextFiles(path string, partitions ...int) PairRDD[string, string] {
	return pairsOf(onCluster(s, func() *rdd.Data[rdd.Pair[string, string]] { return rdd.WholeTextFiles(s.app, path, partitions) }))
}
