// Package vet finds, before a program runs, the functions that would not work on a worker.
package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/passes/inspect"
	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/types/typeutil"
)

// Analyzer checks the functions that one package gives to virga.
var Analyzer = &analysis.Analyzer{
	Name: "virga",
	Doc: `check functions that are sent to workers

A worker runs the program's binary, but not its main function. So a function that is
given to virga must not capture variables, nor read a package-level variable that is
set after initialization or by a flag, nor write one. Use virga.Bind to pass it values.`,
	Requires: []*analysis.Analyzer{inspect.Analyzer},
	Run:      run,
}

const module = "github.com/virga/virga"

// onDriver are the functions that call their arguments where they are.
var onDriver = []string{module + ".Main", module + ".Iterate"}

type checker struct {
	*analysis.Pass
	root inspector.Cursor
	flow
	findings map[token.Pos]string
}

func run(pass *analysis.Pass) (any, error) {
	c := &checker{Pass: pass, root: pass.ResultOf[inspect.Analyzer].(*inspector.Inspector).Root(), findings: map[token.Pos]string{}}
	arguments := c.shippedArguments()
	if len(arguments) == 0 {
		return nil, nil
	}
	c.flow = newFlow(pass.TypesInfo, c.root)
	var shipped []ast.Node
	for _, argument := range arguments {
		for _, function := range c.functionsIn(argument, map[ast.Expr]bool{}) {
			for _, origin := range c.origins(function) {
				c.checkCaptures(function, origin)
				shipped = append(shipped, origin)
			}
		}
		if task := c.taskCode(argument); task != nil {
			shipped = append(shipped, task)
		}
	}
	c.checkGlobals(shipped)
	for _, pos := range slices.Sorted(maps.Keys(c.findings)) {
		pass.Report(analysis.Diagnostic{Pos: pos, Message: c.findings[pos]})
	}
	return nil, nil
}

func (c *checker) report(at ast.Node, format string, args ...any) {
	c.findings[at.Pos()] = fmt.Sprintf(format, args...)
}

// shippedArguments returns the expressions whose functions, if they hold any, go to workers.
func (c *checker) shippedArguments() (shipped []ast.Expr) {
	for call := range all[*ast.CallExpr](c.root) {
		callee := typeutil.StaticCallee(c.TypesInfo, call)
		// Virga's own packages hand their callers' functions on.
		if callee != nil && callee.Pkg() != c.Pkg && isIn(callee, module, module+"/jobgraph", module+"/graph") && !slices.Contains(onDriver, callee.FullName()) {
			shipped = append(shipped, call.Args...)
		}
	}
	return shipped
}

// functionsIn returns e if it is a function, or those that it is made with, as a task or the argument of Bind may be.
func (c *checker) functionsIn(e ast.Expr, seen map[ast.Expr]bool) (found []ast.Expr) {
	if _, ok := c.TypesInfo.TypeOf(e).Underlying().(*types.Signature); ok {
		return []ast.Expr{e}
	}
	for _, origin := range c.origins(e) {
		if address, ok := origin.(*ast.UnaryExpr); ok {
			origin = address.X
		}
		literal, ok := origin.(*ast.CompositeLit)
		if !ok || seen[literal] {
			continue
		}
		seen[literal] = true
		for _, element := range literal.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok {
				element = field.Value
			}
			found = append(found, c.functionsIn(element, seen)...)
		}
	}
	return found
}

// taskCode returns the Run method of a job graph's task, if e is one that this package declares.
func (c *checker) taskCode(e ast.Expr) *ast.FuncDecl {
	method, _, _ := types.LookupFieldOrMethod(c.TypesInfo.TypeOf(e), true, c.Pkg, "Run")
	if run, ok := method.(*types.Func); ok {
		for parameter := range run.Signature().Params().Variables() {
			if parameter.Type().String() == module+"/jobgraph.Subtask" {
				return c.body(run)
			}
		}
	}
	return nil
}

func isIn(object types.Object, packages ...string) bool {
	return object != nil && object.Pkg() != nil && slices.Contains(packages, object.Pkg().Path())
}

// all yields the nodes of one type beneath a cursor, each with its own cursor.
func all[N ast.Node](under inspector.Cursor) func(yield func(N, inspector.Cursor) bool) {
	return func(yield func(N, inspector.Cursor) bool) {
		var kind N
		for cursor := range under.Preorder(kind) {
			if !yield(cursor.Node().(N), cursor) {
				return
			}
		}
	}
}
