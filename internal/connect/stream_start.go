package connect

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/python"
	"github.com/virga/virga/internal/source/formats"
	"github.com/virga/virga/internal/source/kafka"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/parser"
	"github.com/virga/virga/internal/sql/translate"
	"github.com/virga/virga/internal/stream"
	"github.com/virga/virga/internal/stream/incremental"
	pb "github.com/virga/virga/sparkpb"
)

// BatchFunc is a Go program's function for foreachBatch.
type BatchFunc func(ctx context.Context, batch int64, rows ast.Relation) error

// Lend returns the payload by which one start of a stream can name a function, and what withdraws it.
func (s *Session) Lend(f BatchFunc) (payload []byte, withdraw func()) {
	id := uuid.NewString()
	s.batchFuncs.Store(id, f)
	return []byte(id), func() { s.batchFuncs.Delete(id) }
}

func (c call) startStream(w *pb.WriteStreamOperationStart, respond Responder) error {
	storage, err := translate.StreamStorage(w)
	if err != nil {
		return err
	}
	take := func(option string) string {
		defer delete(storage.Options, option)
		return storage.Options[option]
	}
	d := stream.Definition{Name: cmp.Or(w.QueryName, take("queryname")), Checkpoint: take("checkpointlocation")}
	take("asyncprogresstrackingenabled") // These only let Spark write its log later.
	take("asyncprogresstrackingcheckpointintervalms")
	d.Mode = incremental.Mode(strings.ToLower(cmp.Or(w.OutputMode, string(incremental.Append))))
	if !slices.Contains([]incremental.Mode{incremental.Append, incremental.Update, incremental.Complete}, d.Mode) {
		return sqlerr.Condition{Name: "STREAMING_OUTPUT_MODE.INVALID", SQLState: "42KDE"}.New("The output mode must be append, update or complete, and not '%s'.", w.OutputMode)
	}
	if d.Trigger, err = triggerOf(w); err != nil {
		return err
	}
	if d.Rows, err = translate.Relation(c, w.Input); err != nil {
		return err
	}
	if d.Sink, err = c.sinkOf(w, storage, d.Name); err != nil {
		return err
	}
	q, err := c.Streams.Start(c.ctx, c.Session.Session, d)
	if err != nil {
		return err
	}
	started := &pb.WriteStreamOperationStartResult{QueryId: idOf(q), Name: q.Name, QueryStartedEventJson: new(q.Started())}
	return respond(&pb.ExecutePlanResponse{ResponseType: &pb.ExecutePlanResponse_WriteStreamOperationStartResult{WriteStreamOperationStartResult: started}})
}

func triggerOf(w *pb.WriteStreamOperationStart) (stream.Trigger, error) {
	switch kind := w.Trigger.(type) {
	case *pb.WriteStreamOperationStart_ProcessingTimeInterval:
		micros, err := translate.Length(kind.ProcessingTimeInterval)
		return stream.Trigger{Interval: time.Duration(micros) * time.Microsecond}, err
	case *pb.WriteStreamOperationStart_ContinuousCheckpointInterval:
		return stream.Trigger{}, sqlerr.Unsupported.New("The trigger `continuous` is not supported. Without a trigger, a batch starts as soon as there are rows.")
	}
	return stream.Trigger{IsBounded: w.GetAvailableNow() || w.GetOnce(), IsOnce: w.GetOnce()}, nil
}

func (c call) sinkOf(w *pb.WriteStreamOperationStart, storage ast.Storage, name string) (stream.Sink, error) {
	format := formats.Name(storage.Format)
	if format != "console" || w.ForeachBatch != nil || w.ForeachWriter != nil { // Programs keep these when they change the sink.
		delete(storage.Options, "truncate")
		delete(storage.Options, "numrows")
	}
	switch {
	case w.ForeachBatch != nil:
		format = "foreachBatch"
	case w.ForeachWriter != nil:
		format = "foreach"
	case w.GetTableName() != "":
		table, err := parser.Name(w.GetTableName())
		if err != nil {
			return nil, err
		}
		return stream.Table(c.Session.Session, table.Parts, storage), nil
	}
	open := map[string]func() (stream.Sink, error){
		"foreachBatch": func() (stream.Sink, error) { return c.forEachBatch(w.ForeachBatch) },
		"foreach":      func() (stream.Sink, error) { return forEach(w.ForeachWriter) },
		"memory":       func() (stream.Sink, error) { return stream.Memory(name), nil },
		"noop":         func() (stream.Sink, error) { return stream.Discard(), nil },
		"console":      func() (stream.Sink, error) { return c.console(storage.Options) },
	}[format]
	switch {
	case format == kafka.Format:
		return stream.Kafka(storage), nil
	case open == nil:
		storage.Format = cmp.Or(storage.Format, c.DefaultFormat())
		return stream.Files(storage)
	case storage.Path != "" || len(storage.PartitionBy)+len(storage.SortBy) > 0 || len(storage.Options) > 0 && format != "console":
		return nil, sqlerr.Unsupported.New("The sink `%s` takes no path, no partitionBy or clusterBy, and no option of a format.", format)
	}
	return open()
}

var errJVMSink = sqlerr.Unsupported.New("The stream's function runs on the JVM, which is not supported. Write it in Python or Go.")

func forEach(f *pb.StreamingForeachFunction) (stream.Sink, error) {
	udf := f.GetPythonFunction()
	if udf == nil {
		return nil, errJVMSink
	}
	return stream.Tasks("ForeachSink", func(batch int64) function.Transformer {
		return python.Transformer{Definition: python.Definition{Name: "foreach", Kind: python.ForEach, Pickle: udf.Command, Version: udf.PythonVer, Batch: batch}}
	}), nil
}

func (c call) forEachBatch(f *pb.StreamingForeachFunction) (stream.Sink, error) {
	const name = "ForeachBatchSink"
	if lent, ok := c.batchFuncs.Load(string(f.GetScalaFunction().GetPayload())); ok {
		return stream.Func(name, lent.(BatchFunc), func() {}), nil
	}
	udf := f.GetPythonFunction()
	if udf == nil || c.URL == nil {
		return nil, errJVMSink
	}
	url, err := c.URL()
	if err != nil {
		return nil, err
	}
	callback, err := python.NewCallback(c.FunctionEnv(), python.Definition{Name: "foreachBatch", Kind: python.ForEachBatch, Pickle: udf.Command, Version: udf.PythonVer})
	if err != nil {
		return nil, err
	}
	return stream.Func(name, func(ctx context.Context, batch int64, rows ast.Relation) error {
		id := c.Remember(rows)
		defer c.Forget(id)
		return callback.Call(ctx, url, id, batch)
	}, callback.Close), nil
}

// console prints each batch on this process's standard output.
func (c call) console(given map[string]string) (stream.Sink, error) {
	options, err := option.New("console", given, "numRows", "truncate")
	o, limit, width := option.Reader{Options: options}, 20, int32(0)
	if o.Has("numRows") {
		limit = min(o.Count("numRows", 0), math.MaxInt32)
	}
	if o.Bool("truncate", true) {
		width = 20
	}
	return stream.Func("ConsoleSink", func(ctx context.Context, batch int64, rows ast.Relation) error {
		result, err := c.Execute(ctx, &ast.Query{Relation: translate.Shown(c, rows, int32(limit), width)})
		if err != nil {
			return err
		}
		return result.Each(ctx, func(table *vector.Batch) error {
			rule := strings.Repeat("-", 43)
			_, err := fmt.Printf("%s\nBatch: %d\n%s\n%s\n", rule, batch, rule, table.Row(0)[0])
			return err
		})
	}, func() {}), cmp.Or(err, o.Err)
}
