package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/driver"
	"github.com/virga/virga/internal/exec"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/function/gauge"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/sql/analyzer"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/distribute"
	"github.com/virga/virga/internal/sql/physical"
	"github.com/virga/virga/internal/sql/plan"
	"github.com/virga/virga/internal/sql/planner"
)

// query is what the plans of one statement share.
type query struct {
	*Session
	settings *settings
	options  analyzer.Options
	// hasStream says that a plan may read one.
	hasStream bool
}

func (s *Session) newQuery(ctx context.Context) *query {
	ctx = s.WithStores(ctx)
	q := &query{Session: s, settings: s.settings.Load()}
	q.options = analyzer.Options{
		Catalog: s.Catalog, Warehouse: s.Warehouse, IDs: &expr.IDs{}, Parallelism: s.Parallelism(), Variables: q.settings.variables,
		Warn: q.settings.warnOnce, Files: q.settings.files,
		Env: function.Env{
			Context: ctx, Zone: q.settings.zone, Now: time.Now().UnixMicro(), User: userName(), Database: s.Catalog.Database(), Libraries: s.libraries.Load(),
			Legacy: q.settings.legacy, LastKeyWins: q.settings.lastKeyWins, LegacyTimes: q.settings.legacyTimes, KeepNullFields: q.settings.keepNullFields, FrameRows: q.settings.frameRows,
		},
		Streams:         q.withoutRows,
		RecursionLevels: q.settings.recursionLevels, RecursionRows: q.settings.recursionRows,
		Run: func(root plan.Node) (*inline.Table, error) { return q.collect(ctx, root) },
	}
	if !s.caches.isEmpty() {
		q.options.Cached = func(root plan.Node, schemaOnly bool) (source.Table, error) { return q.cached(ctx, root, schemaOnly) }
	}
	return q
}

// FunctionEnv returns what a function that is called outside a query knows of the session.
func (s *Session) FunctionEnv() function.Env { return s.newQuery(context.Background()).options.Env }

var userName = sync.OnceValue(func() string { return cmp.Or(os.Getenv("SPARK_USER"), os.Getenv("USER"), "unknown") })

// compiled is a query at each step of its way.
type compiled struct {
	analyzed, optimized plan.Node
	fragment            exec.Fragment
	settings            *settings
	keeping             *keeping
}

func (q *query) compile(ctx context.Context, analyzed plan.Node) (c *compiled, err error) {
	if q.hasStream && plan.IsStream(analyzed) {
		return nil, ErrStream
	}
	c = &compiled{analyzed: analyzed, fragment: exec.Fragment{Env: q.options.Env, Timed: q.Driver.IsWatched()}, settings: q.settings}
	c.optimized, c.fragment.Plan, err = planner.Compile(ctx, analyzed, q.options.IDs, planner.Options{Env: q.options.Env, Disabled: !q.settings.optimize})
	return c, err
}

func (q *query) collect(ctx context.Context, root plan.Node) (*inline.Table, error) {
	c, err := q.compile(ctx, root)
	if err != nil {
		return nil, err
	}
	table := inline.New(expr.Fields(root.Output()))
	_, err = q.run(ctx, c, &Result{}, table.Append)
	return table, err
}

// Analyze resolves a relation that will not be run.
func (s *Session) Analyze(ctx context.Context, relation ast.Relation) (_ *analyzer.Analysis, err error) {
	defer Recover(&err)
	options := s.newQuery(ctx).options
	options.SchemaOnly = true
	return analyzer.Query(options.Env.Context, relation, options)
}

// Schema returns a relation's columns.
func (s *Session) Schema(ctx context.Context, relation ast.Relation) ([]types.Field, error) {
	analysis, err := s.Analyze(ctx, relation)
	if err != nil {
		return nil, err
	}
	return analysis.Schema, nil
}

// run runs a query as a job. If its operators are noted, report renders the plan with what its operators did.
func (s *Session) run(ctx context.Context, c *compiled, result *Result, take func(*vector.Batch) error) (report func() string, err error) {
	defer runtime.KeepAlive(c) // Its tables hold the blocks that the job reads.
	emit := func(batch *vector.Batch) (err error) {
		defer memory.RecoverRefusal(&err)
		return take(batch)
	}
	ctx = driver.WithGoal(conf.WithStores(ctx, c.settings.values.ForStores()), c.settings.values)
	progress := newProgress(c.fragment.Plan, result.OnProgress)
	client := job.Client{Progress: progress.share, Message: func(vertex block.Set, subtask int, message any) error {
		switch m := message.(type) {
		case *vector.Batch:
			return emit(m)
		case exec.Progress:
			progress.update(vertex, subtask, m)
		}
		return nil
	}}
	client.Note = func(vertex block.Set, subtask int, message any) {
		c.keeping.note(vertex, subtask, message)
		readings, _ := message.(gauge.Readings)
		if board, ok := ctx.Value(gaugesKey{}).(*gauge.Board); ok {
			board.Add(readings)
		}
	}
	if s.Driver.IsLocal() {
		report, err = s.runLocally(ctx, c, client)
	} else {
		report, err = s.runOnCluster(ctx, c, client, emit)
	}
	if failed, ok := errors.AsType[*driver.TaskError](err); ok && failed.Failures == 1 {
		err = failed.Err
	}
	return report, err
}

// runLocally runs the whole plan as one task, which uses all cores and sends its batches as messages.
func (s *Session) runLocally(ctx context.Context, c *compiled, client job.Client) (report func() string, err error) {
	var profiles exec.Profiles
	client.Note = withProfiles(client.Note, func(_ block.Set, noted exec.Profiles) { profiles = noted })
	code, v := c.fragment, job.Vertex{ID: block.NewSet(), Name: "query", Subtasks: 1, Alongside: true}
	code.Shares, code.Tables = 1, tablesOf(c.optimized)
	if cores := s.RDDs.Parallelism(); c.keeping != nil && isWorthSharing(c, cores) {
		v.Subtasks, code.Shares, v.Cores, v.Alongside = cores, cores, 1, false
	}
	origins := originsOf(code.Tables)
	origins.connect(&v, &code)
	c.keeping.claim(&v)
	v.Code = code
	graph := &job.Graph{Name: "query", Vertices: append(origins.vertices(), v)}
	if c.keeping != nil {
		c.keeping.finish(graph, false)
	}
	err = s.Driver.Run(ctx, graph, client)
	return func() string { return physical.Explain(code.Plan, profiles) }, err
}

// withProfiles gives take the notes that are profiles, and note the others.
func withProfiles(note func(block.Set, int, any), take func(block.Set, exec.Profiles)) func(block.Set, int, any) {
	return func(vertex block.Set, subtask int, message any) {
		if profiles, ok := message.(exec.Profiles); ok {
			take(vertex, profiles)
		} else {
			note(vertex, subtask, message)
		}
	}
}

// expectedPlan renders a plan that has not run.
func (s *Session) expectedPlan(ctx context.Context, c *compiled) (string, error) {
	if s.Driver.IsLocal() {
		return physical.Explain(c.fragment.Plan, nil), nil
	}
	options, err := s.cutOf(driver.WithGoal(ctx, c.settings.values), c)
	if err != nil {
		return "", err
	}
	fragments, _ := distribute.New(c.fragment.Plan, options).Cut(distribute.Estimated)
	return distribute.Explain(fragments, nil, nil), nil
}

func tablesOf(node plan.Node) (tables []source.Table) {
	for n := range plan.All(node) {
		if scan, ok := n.(*plan.Scan); ok {
			tables = append(tables, scan.Table)
		}
	}
	return tables
}

func (s *Session) query(ctx context.Context, relation ast.Relation) (*Result, error) {
	q := s.newQuery(ctx)
	analysis, err := analyzer.Query(ctx, relation, q.options)
	if err != nil {
		return nil, err
	}
	c, err := q.compile(ctx, analysis.Plan)
	if err != nil {
		return nil, err
	}
	result := &Result{Columns: analysis.Schema}
	for _, o := range analysis.Observations {
		result.Observations = append(result.Observations, Observation{o.Name, func(ctx context.Context) (*inline.Table, error) { return q.collect(ctx, o.Plan) }})
	}
	result.run = func(ctx context.Context, emit func(*vector.Batch) error) error {
		_, err := s.run(ctx, c, result, emit)
		return err
	}
	return result, nil
}

func (s *Session) explain(ctx context.Context, st *ast.Explain) (*Result, error) {
	began := time.Now()
	q := s.newQuery(ctx)
	analysis, err := analyzer.Query(ctx, st.Query, q.options)
	if err != nil {
		return nil, err
	}
	if analysis.IsStream && st.Mode != ast.ExplainAnalyze {
		result := listing(textColumns("plan"), []any{"== Analyzed Logical Plan ==\n" + plan.Format(analysis.Plan)})
		result.IsReport = true
		return result, nil
	}
	c, err := q.compile(ctx, analysis.Plan)
	if err != nil {
		return nil, err
	}
	planning := time.Since(began)
	result := &Result{Columns: textColumns("plan"), IsReport: true}
	result.run = func(ctx context.Context, emit func(*vector.Batch) error) error {
		expected, err := s.expectedPlan(ctx, c)
		if err != nil {
			return err
		}
		report := "== Physical Plan ==\n" + expected
		switch st.Mode {
		case ast.ExplainExtended:
			report = fmt.Sprintf("== Analyzed Logical Plan ==\n%s\n== Optimized Logical Plan ==\n%s\n%s", plan.Format(c.analyzed), plan.Format(c.optimized), report)
		case ast.ExplainAnalyze:
			began, c.fragment.Timed, c.fragment.Noted = time.Now(), true, true
			measured, err := s.run(ctx, c, result, func(*vector.Batch) error { return nil })
			if err != nil {
				return err
			}
			report = fmt.Sprintf("== Physical Plan ==\n%s\nPlanned in %v and run in %v. An operator's time is summed over all cores.\n",
				measured(), planning.Round(10*time.Microsecond), time.Since(began).Round(10*time.Microsecond))
		}
		return listing(result.Columns, []any{report}).Each(ctx, emit)
	}
	return result, nil
}
