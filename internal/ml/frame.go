package ml

import (
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/engine"
	"github.com/virga/virga/internal/sql/ast"
	"github.com/virga/virga/internal/sql/parser"
)

// Frame is the input of a stage, with the columns that the stage has added and the rows that it has dropped.
type Frame struct {
	Owner   string // the stage, for messages
	Input   ast.Relation
	Columns []types.Field // of Input
	// Peek, in a transform, returns the first value of an expression of Input that is not NULL, or nil. It runs a query.
	Peek func(value ast.Expr) (any, error)

	items      []ast.Expr
	conditions []ast.Expr
}

// Column is a column of a frame's input, or a field within one.
type Column struct {
	types.Field // named as the program named it
	Expr        ast.Expr
}

// Derive returns the relation that build makes of a frame, each time that it is analyzed.
func Derive(owner string, input ast.Relation, build func(*Frame) error) ast.Relation {
	return &ast.Derived{Input: input, Build: func(analyzed *ast.Analyzed) (ast.Relation, error) {
		f := newFrame(owner, analyzed, analyzed.Columns)
		f.Peek = func(value ast.Expr) (any, error) {
			present := &ast.Select{From: input, Items: []ast.Expr{value}, Where: ast.Apply("isnotnull", value)}
			_, rows, err := analyzed.Collect(&ast.Limit{Input: present, Count: ast.Number(int32(1))})
			if sqlerr.Has(err, engine.OnStream) {
				return nil, InvalidColumn.New("On a stream, %s must know the size of each vector. Put a VectorSizeHint before it.", owner)
			} else if len(rows) == 0 {
				return nil, err
			}
			return rows[0][0], err
		}
		err := build(f)
		return f.Relation(), err
	}}
}

func newFrame(owner string, input ast.Relation, columns []types.Field) *Frame {
	return &Frame{Owner: owner, Input: input, Columns: columns, items: (&ast.Analyzed{Columns: columns}).All()}
}

// Relation returns the input as it has been changed.
func (f *Frame) Relation() ast.Relation { return f.Select(f.items...) }

// Select returns some expressions of the input's rows that are kept.
func (f *Frame) Select(items ...ast.Expr) *ast.Select {
	input := f.Input
	for _, condition := range f.conditions {
		input = &ast.Filter{Input: input, Condition: condition}
	}
	return ast.Project(input, items...)
}

// Become makes the frame's result another relation, which may hold Input once.
func (f *Frame) Become(relation ast.Relation) {
	f.Input, f.items, f.conditions = relation, []ast.Expr{&ast.Star{}}, nil
}

// Keep drops the input's rows for which a condition is not true.
func (f *Frame) Keep(condition ast.Expr) { f.conditions = append(f.conditions, condition) }

// Add adds a column, which is an expression of the input's. Its metadata may be empty.
func (f *Frame) Add(name string, value ast.Expr, metadata string) error {
	if f.itemOf(name) >= 0 {
		return InvalidColumn.New("%s cannot add the column `%s`, as it already exists.", f.Owner, name)
	}
	f.Put(name, value, metadata)
	return nil
}

// Put is Add, but replaces a column of that name.
func (f *Frame) Put(name string, value ast.Expr, metadata string) {
	item := &ast.As{Arg: value, Name: name, Metadata: metadata}
	if at := f.itemOf(name); at >= 0 {
		f.items[at] = item
	} else {
		f.items = append(f.items, item)
	}
}

func (f *Frame) itemOf(name string) int {
	return slices.IndexFunc(f.items, func(item ast.Expr) bool {
		if as, ok := item.(*ast.As); ok {
			return strings.EqualFold(as.Name, name)
		}
		return strings.EqualFold(item.(*ast.Name).Parts[0], name)
	})
}

// Has reports whether the input has a column.
func (f *Frame) Has(name string) bool {
	_, err := f.Column(name)
	return err == nil
}

// Column finds a column by its name or, failing that, a struct's field by its path.
func (f *Frame) Column(name string) (Column, error) {
	path := []string{name}
	if parsed, err := parser.Name(name); err == nil && len(named(f.Columns, name)) == 0 {
		path = parsed.Parts
	}
	c := Column{Field: types.Field{Type: types.Struct(f.Columns...)}}
	for _, step := range path {
		switch places := named(c.Type.Fields, step); {
		case len(places) > 1:
			return c, InvalidColumn.New("%s cannot tell which column `%s` is meant, as there are %d.", f.Owner, name, len(places))
		case len(places) == 0 || c.Type.Kind != types.KindStruct:
			var names []string
			for _, column := range f.Columns {
				names = append(names, column.Name)
			}
			return c, InvalidColumn.New("%s needs the column `%s`, which does not exist.%s", f.Owner, name, sqlerr.DidYouMean(sqlerr.Nearest(name, names)))
		case c.Expr == nil:
			c = Column{f.Columns[places[0]], &ast.Name{Parts: []string{f.Columns[places[0]].Name}, Position: places[0] + 1}}
		default:
			c = Column{c.Type.Fields[places[0]], &ast.Field{Arg: c.Expr, Name: step}}
		}
	}
	c.Name = name
	return c, nil
}

func named(fields []types.Field, name string) (places []int) {
	for i, field := range fields {
		if strings.EqualFold(field.Name, name) {
			places = append(places, i)
		}
	}
	return places
}

// Typed is Column for one whose type must pass a test, for which wanted has the words.
func (f *Frame) Typed(name, wanted string, passes func(types.Type) bool) (Column, error) {
	c, err := f.Column(name)
	if err == nil && !passes(c.Type) {
		err = InvalidColumn.New("%s needs %s in the column `%s`, which has the type %s.", f.Owner, wanted, name, c.Type.SQL())
	}
	return c, err
}

// Vectors is Column for one of vectors.
func (f *Frame) Vectors(name string) (Column, error) {
	return f.Typed(name, "vectors", func(t types.Type) bool { return t.UDT == types.VectorUDT })
}

// VectorsOrArrays is Vectors for a column that may also hold arrays of floating-point numbers. Its Expr gives vectors.
func (f *Frame) VectorsOrArrays(name string) (Column, error) {
	c, err := f.Typed(name, "vectors, or arrays of doubles or floats,", func(t types.Type) bool {
		return t.UDT == types.VectorUDT || t.Kind == types.KindArray && t.Element().IsFloating()
	})
	if c.Type.Kind == types.KindArray {
		c.Expr, c.Type = ast.Apply("array_to_vector", c.Expr), types.Vector
	}
	return c, err
}

// Doubles is Column for one of numbers. Its Expr gives doubles, and its Type is the input's.
func (f *Frame) Doubles(name string) (Column, error) {
	c, err := f.Typed(name, "numbers", types.Type.IsNumeric)
	c.Expr = &ast.Cast{Arg: c.Expr, To: types.Double}
	return c, err
}
