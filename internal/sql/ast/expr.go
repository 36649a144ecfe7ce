// Package ast holds statements as they were written, with no name resolved. A
// tree never changes once built, so a view can be analyzed any number of times.
package ast

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
)

// MaxDepth is how deep a statement may nest. Each parenthesis, subquery, view,
// CTE and nested type is a level, and so is each link of a chain of operators or joins.
const MaxDepth = 1000

// TooComplex is the condition of a statement that is past a limit of depth or size.
var TooComplex = sqlerr.Condition{Name: "STATEMENT_TOO_COMPLEX", SQLState: "54001"}

// TooDeep returns the error for nesting past MaxDepth.
func TooDeep(at sqlerr.Span) error {
	return TooComplex.At(at, "The statement nests more than %d levels deep. Split it into smaller parts.", MaxDepth)
}

// Place is where a node was written. It is zero in a tree that did not come from text.
type Place struct{ At sqlerr.Span }

// Span returns the node's text.
func (p Place) Span() sqlerr.Span { return p.At }

// Expr is a scalar expression.
type Expr interface {
	Span() sqlerr.Span
	isExpr()
}

// Name is a column, perhaps after its table and before some of its fields.
type Name struct {
	Place
	Parts []string
	// Plan, unless it is zero, prefers the columns that have come through the Tagged relation of that number.
	Plan int64
	// Position, unless it is zero, settles which of the input's columns it is, counting from 1.
	Position int
}

// Star is every column of the input, of one table or of one struct.
type Star struct {
	Place
	Qualifier []string
	Except    []*Name
	Plan      int64 // as in Name
	// Matches, unless it is nil, says by their names which columns stay.
	Matches func(name string) bool
}

// Literal is a constant, boxed as types.Layout describes.
type Literal struct {
	Place
	Value any
	Type  types.Type
}

// Datetime is a date or timestamp literal, whose value may depend on the session's zone and clock.
type Datetime struct {
	Place
	Text string
	Type types.Type
}

// As gives a name to an item of a select list, a row or a struct.
type As struct {
	Place
	Arg  Expr
	Name string
	// More names the other columns of a generator.
	More     []string
	Metadata string // if it is empty, that of Arg stays
	// StandsFor, unless it is nil, is the column whose qualifier and DataFrames the item keeps.
	StandsFor *Name
}

// Lambda is a function that is an argument.
type Lambda struct {
	Place
	Params []string
	Body   Expr
}

// NamedArgument is name => value.
type NamedArgument struct {
	Place
	Name string
	Arg  Expr
}

// TableArgument is a relation as the argument of a table function, grouped as in Transform.
type TableArgument struct {
	Place
	Input       Relation
	PartitionBy []Expr
	OrderBy     []SortKey
	Whole       bool
}

// Let is the call of a function that was defined in SQL: Body, in which only Params can be named.
type Let struct {
	Place
	Name   string
	Params []*As
	Body   Expr
}

// Foreign is the call of a user's function in another language, which a hidden function runs.
type Foreign struct {
	Place
	Name               string
	Kernel, Definition string // the hidden function, and its first argument
	Result             types.Type
	Args               []Expr
	Names              []string // for each argument, the name by which it is given, or nothing
	Aggregates         bool
	Over               *Window // or nil
}

// WithField is a struct with the field at Path set to Value, or dropped if that is nil.
type WithField struct {
	Place
	Arg   Expr
	Path  []string
	Value Expr
}

// Cell is one column of a pivot: Arg, whose aggregate functions see only the rows that pass Condition.
type Cell struct {
	Place
	Arg, Condition Expr
	Label          string
	// All has the pivot's aggregates. If there are several, the name of Arg is added to the label.
	All []Expr
}

// NullTreatment is a call's IGNORE NULLS or RESPECT NULLS.
type NullTreatment uint8

// The treatments of NULL.
const (
	DefaultNulls NullTreatment = iota
	IgnoreNulls
	RespectNulls
)

// Call applies a function of any kind. An operator is the function of its spelling.
type Call struct {
	Place
	Name     string
	Args     []Expr
	Distinct bool
	Filter   Expr // or nil
	Nulls    NullTreatment
	Over     *Window   // or nil
	Within   []SortKey // of WITHIN GROUP
	// Label, if it is set, names the column of the call, or of a cast of it. That of v:a.b is b.
	Label string
	// IsHelper says that virga has added it, and that no program sees its value.
	IsHelper bool
}

// Logical is a chain of ANDs, or of ORs.
type Logical struct {
	Place
	Or    bool
	Terms []Expr
}

// Cast is CAST, TRY_CAST or the :: operator.
type Cast struct {
	Place
	Arg Expr
	To  types.Type
	Try bool
}

// Case is a CASE. With an Operand, each When is a value to compare it to.
type Case struct {
	Place
	Operand  Expr // or nil
	Branches []Branch
	Else     Expr // or nil
}

// Branch is one WHEN of a Case.
type Branch struct{ When, Then Expr }

// Between tests that Arg lies from Low to High inclusive.
type Between struct {
	Place
	Arg, Low, High Expr
}

// In tests Arg against a list.
type In struct {
	Place
	Arg  Expr
	List []Expr
}

// LikeMany is LIKE or ILIKE with ANY or ALL. Negated applies to each pattern's test.
type LikeMany struct {
	Place
	Arg                      Expr
	Patterns                 []Expr
	All, Negated, IgnoreCase bool
}

// Row is a parenthesized list of values, which makes a struct.
type Row struct {
	Place
	Items []Expr
}

// Field is Arg.Name, where Arg is not itself a name.
type Field struct {
	Place
	Arg  Expr
	Name string
}

// Subscript is Arg[Index].
type Subscript struct {
	Place
	Arg, Index Expr
}

// ScalarSubquery is the one value of a query.
type ScalarSubquery struct {
	Place
	Query Relation
}

// Exists tests whether a query has rows.
type Exists struct {
	Place
	Query Relation
}

// InSubquery tests a value, or a Row of them, against the rows of a query.
type InSubquery struct {
	Place
	Arg   Expr
	Query Relation
}

// Window is an OVER clause: the Name of a window defined elsewhere, or else the other fields.
type Window struct {
	Place
	Name        string
	PartitionBy []Expr
	OrderBy     []SortKey
	Frame       *Frame // or nil
}

// Frame is a ROWS or RANGE clause.
type Frame struct {
	Place
	ByRange    bool
	Start, End FrameBound
}

// BoundKind says how one end of a frame was written. The kinds run from earliest to latest.
type BoundKind uint8

// The kinds of frame bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// FrameBound is one end of a frame.
type FrameBound struct {
	Kind   BoundKind
	Offset Expr // of Preceding and Following
}

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

func (*Lambda) isExpr()         {}
func (*NamedArgument) isExpr()  {}
func (*Foreign) isExpr()        {}
func (*TableArgument) isExpr()  {}
func (*Let) isExpr()            {}
func (*WithField) isExpr()      {}
func (*Cell) isExpr()           {}
func (*Name) isExpr()           {}
func (*Star) isExpr()           {}
func (*Literal) isExpr()        {}
func (*Datetime) isExpr()       {}
func (*As) isExpr()             {}
func (*Call) isExpr()           {}
func (*Logical) isExpr()        {}
func (*Cast) isExpr()           {}
func (*Case) isExpr()           {}
func (*Between) isExpr()        {}
func (*In) isExpr()             {}
func (*LikeMany) isExpr()       {}
func (*Row) isExpr()            {}
func (*Field) isExpr()          {}
func (*Subscript) isExpr()      {}
func (*ScalarSubquery) isExpr() {}
func (*Exists) isExpr()         {}
func (*InSubquery) isExpr()     {}
