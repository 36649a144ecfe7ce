// Package engine takes SQL down the one road: parser, analyzer, optimizer, physical plan, job graph, scheduler.
package engine

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/driver"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/python"
	"github.com/virga/virga/internal/rdd"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/catalog"
	"github.com/virga/virga/internal/sql/parser"
	"github.com/virga/virga/internal/sql/warehouse"
	"github.com/virga/virga/internal/store"
	"github.com/virga/virga/internal/ui"
	"github.com/virga/virga/internal/ui/logs"
)

// Session is a cluster, some settings and some views. It is safe for concurrent use.
type Session struct {
	Catalog   *catalog.Catalog
	Driver    *driver.Driver
	RDDs      *rdd.App
	UI        *ui.Live // nil if there is none
	Warehouse warehouse.Warehouse

	caches    caches
	libraries atomic.Pointer[function.Libraries]
	initial   *settings
	changing  sync.Mutex
	settings  atomic.Pointer[settings] // which never change, so a statement sees one set throughout
}

// NewSession starts a session with some settings, by key. It tells warn of each that has no effect, and of lost workers.
func NewSession(ctx context.Context, values conf.Values, warn func(message string)) (*Session, error) {
	initial, warn := &settings{}, logs.Warner(values, warn)
	if err := initial.start(values, warn); err != nil {
		return nil, err
	}
	folder, err := store.Resolve(warehouseFolder.In(values))
	if err != nil || !filepath.IsAbs(folder) {
		return nil, conf.InvalidValue.New("%s must be a local folder. For tables elsewhere, give their database a LOCATION.", warehouseFolder.Name)
	}
	d, live, err := ui.StartDriver(ctx, values, warn)
	if err != nil {
		return nil, err
	}
	initial.values[appIDKey] = d.ID()
	shared := &Session{Driver: d, RDDs: rdd.NewApp(d, values), UI: live, Warehouse: warehouse.Warehouse{Folder: folder}, initial: initial, caches: caches{allCaches: &allCaches{}}}
	return shared.with(&catalog.Catalog{Global: &catalog.Catalog{}}, initial), nil
}

var warehouseFolder = conf.Declare("spark.sql.warehouse.dir", "spark-warehouse", conf.Text)

func (s *Session) with(c *catalog.Catalog, current *settings) *Session {
	other := &Session{Catalog: c, Driver: s.Driver, RDDs: s.RDDs, UI: s.UI, Warehouse: s.Warehouse, initial: s.initial, caches: caches{allCaches: s.caches.allCaches}}
	other.settings.Store(current)
	return other
}

// Sibling returns a fresh session that shares only the cluster, the warehouse and the global views. It needs no Close.
func (s *Session) Sibling() *Session {
	return s.with(&catalog.Catalog{Global: s.Catalog.Global}, s.initial)
}

// Clone is Sibling with a copy of the views, functions and settings.
func (s *Session) Clone() *Session {
	clone := s.with(s.Catalog.Clone(), s.settings.Load())
	clone.libraries.Store(s.libraries.Load())
	return clone
}

// AddLibrary gives the session's Python functions a file, from the next statement on.
func (s *Session) AddLibrary(path string, data []byte) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	libraries, err := python.WithLibrary(s.libraries.Load(), path, data)
	if err == nil {
		s.libraries.Store(libraries)
	}
	return err
}

// Close ends the session's jobs, its workers and its UI.
func (s *Session) Close() error {
	defer s.UI.Close()
	return errors.Join(s.Driver.Close(), s.RDDs.Close())
}

// SQL is Statement for a text that is one statement.
func (s *Session) SQL(ctx context.Context, text string) (*Result, error) {
	return s.Statement(ctx, sqlerr.Span{Source: text, End: len(text)})
}

// Statement carries out a command, or plans a query, which runs when its result is read.
func (s *Session) Statement(ctx context.Context, span sqlerr.Span) (_ *Result, err error) {
	defer Recover(&err)
	statement, err := parser.ParseWith(s.Substitute(span), s.Arguments())
	if err != nil {
		return nil, err
	}
	text := span.Source[span.Start:span.End]
	result, err := s.Execute(driver.WithDescription(ctx, text), statement)
	if err == nil && result.run != nil {
		run := result.run
		result.run = func(ctx context.Context, emit func(*vector.Batch) error) error {
			return run(driver.WithDescription(ctx, text), emit)
		}
	}
	return result, err
}

// Execute is Statement for one that has been parsed.
func (s *Session) Execute(ctx context.Context, statement ast.Statement) (result *Result, err error) {
	defer Recover(&err)
	if result, err = s.dispatch(s.WithStores(ctx), statement); err != nil {
		return nil, sqlerr.Locate(err, statement.Span())
	}
	result.Zone = s.Zone()
	return result, nil
}

// Recover, when it is deferred, turns a panic into an error that fails only one statement.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *sqlerr.Error:
		*err = cause
	default:
		*err = sqlerr.Internal.New("This is a bug in virga: %v\n%s", cause, debug.Stack())
	}
}

func (s *Session) dispatch(ctx context.Context, statement ast.Statement) (*Result, error) {
	if s.Driver.IsOnlyPlanning() {
		if isDone, err := s.rehearse(ctx, statement); isDone {
			return &Result{}, err
		}
	}
	switch st := statement.(type) {
	case *ast.Query:
		return s.query(ctx, st.Relation)
	case *ast.Explain:
		return s.explain(ctx, st)
	case *ast.CreateView:
		return &Result{}, s.createView(ctx, st)
	case *ast.Drop:
		return &Result{}, s.drop(ctx, st)
	case *ast.Write:
		return s.save(ctx, st)
	case *ast.CreateTable:
		return s.createTable(ctx, st)
	case *ast.Insert:
		return s.insert(ctx, st)
	case *ast.Alter:
		return &Result{}, s.alter(ctx, st)
	case *ast.Database:
		return s.database(ctx, st)
	case *ast.Refresh:
		return &Result{}, s.refresh(ctx, st)
	case *ast.CreateFunction:
		return &Result{}, s.createFunction(ctx, st)
	case *ast.DropFunction:
		return &Result{}, s.dropFunction(ctx, st)
	case *ast.Cache:
		return &Result{}, s.cacheTable(ctx, st)
	case *ast.Use:
		return &Result{}, s.Use(st.Database)
	case *ast.Show:
		return s.show(ctx, st)
	case *ast.Describe:
		return s.describe(ctx, st)
	case *ast.DescribeFunction:
		return s.describeFunction(st)
	case *ast.Set:
		return s.set(st)
	case *ast.Declare:
		return &Result{}, s.declare(ctx, st)
	case *ast.Assign:
		return &Result{}, s.assign(ctx, st.Names, st.Query)
	case *ast.DropVariable:
		return &Result{}, s.dropVariable(st)
	case *ast.ExecuteImmediate:
		return s.executeImmediate(ctx, st)
	case *ast.Reset:
		return &Result{}, s.Reset(st.Key)
	case *ast.SetTimeZone:
		return s.setTimeZone(st)
	}
	return nil, sqlerr.Internal.New("No code runs %T.", statement)
}

// Zone returns the session's time zone.
func (s *Session) Zone() *time.Location { return s.settings.Load().zone }

// Arguments returns what the session's statements are parsed with, before any parameters are added.
func (s *Session) Arguments() parser.Arguments {
	current := s.settings.Load()
	return parser.Arguments{Named: map[string]ast.Expr{}, RawStrings: current.rawStrings, Variables: current.variables}
}

// Parallelism returns the number of partitions of local data and ranges.
func (s *Session) Parallelism() (cores int) {
	for _, instance := range s.Driver.Instances() {
		cores += instance.Cores
	}
	return cmp.Or(s.settings.Load().leafParallelism, max(cores, 1))
}
