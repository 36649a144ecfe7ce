package stream

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/exec/write"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/source/formats"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/source/jdbc"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/store"
	"github.com/virga/virga/internal/stream/incremental"
)

// Sink takes the rows of a query's batches, one batch at a time. After a failure or a stop it may get the last one again.
type Sink interface {
	// Name tells it from another query's sink. It holds no secret.
	Name() string
	// IsLasting reports whether it keeps rows beyond the session, and so needs a checkpoint that does.
	IsLasting() bool
	// Check refuses what it cannot take, and changes nothing.
	Check(ctx context.Context, s *engine.Session, columns []types.Field, mode incremental.Mode) error
	// Open is called with the program's own session, once the query has its checkpoint.
	Open(ctx context.Context, s *engine.Session, columns []types.Field) error
	// Write must compute the rows exactly once.
	Write(ctx context.Context, s *engine.Session, batch int64, rows ast.Relation) error
	Close()
}

// plain has the methods of a sink that needs no more than Write.
type plain string

func (p plain) Name() string  { return string(p) }
func (plain) IsLasting() bool { return false }
func (plain) Check(context.Context, *engine.Session, []types.Field, incremental.Mode) error {
	return nil
}
func (plain) Open(context.Context, *engine.Session, []types.Field) error { return nil }
func (plain) Close()                                                     {}

func execute(ctx context.Context, s *engine.Session, statement ast.Statement) error {
	_, err := s.Execute(ctx, statement)
	return err
}

func none(columns []types.Field) ast.Relation {
	return &ast.Rows{Table: inline.New(columns), Partitions: 1}
}

// writing is a sink that makes a batch write.
type writing struct {
	plain
	ast.Storage
}

func (w writing) Write(ctx context.Context, s *engine.Session, _ int64, rows ast.Relation) error {
	return execute(ctx, s, &ast.Write{Storage: w.Storage, Query: rows, Mode: ast.Append})
}

// Discard returns the sink that computes the rows, and keeps none.
func Discard() Sink { return writing{"noop", ast.Storage{Format: "noop"}} }

type topics struct{ writing }

// Kafka returns the sink that sends rows to topics.
func Kafka(storage ast.Storage) Sink {
	return topics{writing{plain("Kafka[" + storage.Options["topic"] + "]"), storage}}
}

func (topics) IsLasting() bool { return true }

func (t topics) Check(ctx context.Context, s *engine.Session, columns []types.Field, _ incremental.Mode) error {
	return t.Write(ctx, s, 0, none(columns))
}

// filing is a sink whose batches are commits of files. The log knows of each before it is made, so none is made twice.
type filing struct {
	writing
	table []string // or nil for a path
}

// Files returns the sink that adds files to a folder.
func Files(storage ast.Storage) (Sink, error) {
	if err := cmp.Or(formats.RefuseTableFormat(storage.Format), formats.RefuseUnwritable(formats.Name(storage.Format))); err != nil {
		return nil, sqlerr.Unsupported.New("A stream cannot be written in the format `%s`. The sinks are the formats of files, kafka, console, memory, noop, foreach and foreachBatch.", storage.Format)
	}
	if storage.Path == "" {
		return nil, option.Invalid.New("Writing a stream in the format `%s` needs a path.", storage.Format)
	}
	folder, err := store.Resolve(storage.Path)
	return filing{writing: writing{plain("FileSink[" + folder + "]"), storage}}, err
}

// Table returns the sink that adds files to a table, which it creates if need be.
func Table(s *engine.Session, written []string, storage ast.Storage) Sink {
	name := s.Catalog.Qualify(written)
	return filing{writing{plain("Table[" + name.Database + "." + name.Object + "]"), storage}, written}
}

func (filing) IsLasting() bool { return true }

func (f filing) Check(ctx context.Context, s *engine.Session, columns []types.Field, mode incremental.Mode) error {
	if mode != incremental.Append {
		return sqlerr.Condition{Name: "STREAMING_OUTPUT_MODE.UNSUPPORTED_DATASOURCE", SQLState: "42KDE"}.New(
			"Files can only be added to, so they do not take the output mode %s. Use append, or foreachBatch.", mode)
	}
	if f.table != nil {
		return nil
	}
	return s.CheckWrite(ctx, f.Storage, columns)
}

func (f filing) Open(ctx context.Context, s *engine.Session, columns []types.Field) error {
	if f.table == nil {
		return nil
	}
	if err := execute(ctx, s, &ast.CreateTable{Storage: f.Storage, Name: f.table, Columns: columns, Mode: ast.Ignore}); err != nil {
		return err
	}
	t, err := s.Describe(ctx, f.table)
	if err == nil && t.Format == jdbc.Format {
		return sqlerr.Unsupported.New("A stream cannot be written to a database's table, which would get some rows twice. Use foreachBatch.")
	}
	return err
}

func (f filing) Write(ctx context.Context, s *engine.Session, batch int64, rows ast.Relation) error {
	if f.table == nil {
		return f.writing.Write(ctx, s, batch, rows)
	}
	return execute(ctx, s, &ast.CreateTable{Storage: f.Storage, Name: f.table, Query: rows, Mode: ast.Append, MustExist: true})
}

// memory keeps all rows in the driver, for a view.
type memory struct {
	plain
	view string
	mode incremental.Mode
	rows atomic.Pointer[inline.Table]
}

// Memory returns the sink whose rows a temporary view has.
func Memory(view string) Sink { return &memory{plain: "MemorySink", view: view} }

func (m *memory) Check(_ context.Context, _ *engine.Session, _ []types.Field, mode incremental.Mode) error {
	if m.mode = mode; m.view == "" {
		return option.Invalid.New("The sink `memory` needs a queryName, which is the name of its view.")
	}
	return nil
}

func (m *memory) Open(ctx context.Context, s *engine.Session, columns []types.Field) error {
	m.rows.Store(inline.New(columns))
	latest := &ast.Derived{Input: &ast.Select{}, Build: func(*ast.Analyzed) (ast.Relation, error) {
		return &ast.Rows{Name: m.view, Table: m.rows.Load(), Partitions: 1}, nil
	}}
	return execute(ctx, s, &ast.CreateView{Name: m.view, Query: &ast.Tagged{Plan: -1, Input: latest}, Replace: true})
}

func (m *memory) Write(ctx context.Context, s *engine.Session, _ int64, rows ast.Relation) error {
	result, err := s.Execute(ctx, &ast.Query{Relation: rows})
	if err != nil {
		return err
	}
	spec := m.rows.Load().Spec()
	if m.mode == incremental.Complete {
		spec.Batches = nil
	}
	table := inline.Open(spec) // Its batches are added after those that readers see.
	if err = result.Each(ctx, table.Append); err == nil {
		m.rows.Store(table)
	}
	return err
}

// calling gives each batch to a function, once it has been computed.
type calling struct {
	plain
	call  func(ctx context.Context, batch int64, rows ast.Relation) error
	close func()
	// collected is when it last looked for batches that nothing reads any more.
	collected time.Time
}

// collectionInterval bounds how long workers hold those. Only a garbage collection tells, and a driver may go minutes without one.
const collectionInterval = 5 * time.Second

// Func returns the sink that calls a function, which may read the rows any number of times. The other is called at the query's end.
func Func(name string, call func(ctx context.Context, batch int64, rows ast.Relation) error, end func()) Sink {
	return &calling{plain(name), call, end, time.Now()}
}

func (c *calling) Write(ctx context.Context, s *engine.Session, batch int64, rows ast.Relation) error {
	if time.Since(c.collected) > collectionInterval {
		c.collected = time.Now()
		go runtime.GC()
	}
	table, err := s.Keep(ctx, rows)
	if err != nil {
		return err
	}
	return c.call(ctx, batch, &ast.Rows{Name: "batch", Table: table, Partitions: 1})
}

func (c *calling) Close() { c.close() }

// transforming gives the rows to code in the tasks that compute them.
type transforming struct {
	plain
	codeFor func(batch int64) function.Transformer
}

// Tasks returns the sink whose code gets whole rows, as structs, and makes none.
func Tasks(name string, codeFor func(batch int64) function.Transformer) Sink {
	return transforming{plain(name), codeFor}
}

func (t transforming) Write(ctx context.Context, s *engine.Session, batch int64, rows ast.Relation) error {
	calls := &ast.Transform{Input: rows, Code: t.codeFor(batch), Args: []ast.Expr{ast.Apply("struct", &ast.Star{})}, Columns: write.Result, ForFiles: true}
	return Discard().Write(ctx, s, batch, calls)
}
