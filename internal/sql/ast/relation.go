package ast

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/store"
)

// Relation is anything that gives rows. Any relation can be the input of any other.
type Relation interface {
	Span() sqlerr.Span
	isRelation()
}

// Table is a CTE or a view by name or, in two parts, a format and a path.
type Table struct {
	Place
	Name []string
	// Options, with keys in lower case, are added to a stored table's own.
	Options map[string]string
}

// Files is a table in a file, a folder or the files that match a glob.
type Files struct {
	Place
	Format  string // empty to go by the extension
	Path    string
	More    []string          // further paths
	Options map[string]string // with keys in lower case
	Schema  []types.Field     // nil to infer it
	// Listed, unless it is nil, has the only files to read, which lie at the one path.
	Listed []store.File
	// The rest is for a table of the catalog: its partition columns, and the partitions, as a=1/b=2, that do not count.
	InCatalog  bool
	Partitions []string
	Detached   map[string]bool
}

// TableFunction is a call in FROM, such as range(10).
type TableFunction struct {
	Place
	Name string
	Args []Expr
}

// Values is an inline table. Each row is a Row, or the value of the only column.
type Values struct {
	Place
	Rows []Expr
}

// Alias names a relation and, if Columns is not nil, all of its columns.
type Alias struct {
	Place
	Input   Relation
	Name    string
	Columns []string
}

// JoinKind says which rows a join puts out.
type JoinKind uint8

// The kinds of join. A cross join is an inner join without a condition.
const (
	Inner JoinKind = iota
	LeftOuter
	RightOuter
	FullOuter
	Semi
	Anti
)

// Join has at most one of On, Using and Natural.
type Join struct {
	Place
	Kind        JoinKind
	Left, Right Relation
	On          Expr
	Using       []*Name
	Natural     bool
	// Lateral lets Right read the columns of Left.
	Lateral bool
}

// Select is one SELECT, up to its WINDOW clause. All but Items is optional.
type Select struct {
	Place
	Distinct bool
	Items    []Expr
	From     Relation
	Where    Expr
	GroupBy  *GroupBy
	Having   Expr
	Windows  []NamedWindow
	// Deduplicates says that it keeps whole rows of From, so that a later Filter or Sort can still read the columns dropped beneath.
	Deduplicates bool
}

// NamedWindow is one definition of a WINDOW clause.
type NamedWindow struct {
	Name   string
	Window *Window
}

// GroupBy groups by each way of taking one set from every term. An int literal
// is a position in the select list, and ALL is the Name "all".
type GroupBy struct {
	Place
	Terms []Grouping
	// Keys is the list in GROUP BY a, b GROUPING SETS (...). A key need not be in any set.
	Keys []Expr
}

// GroupingKind says how a Grouping makes its sets.
type GroupingKind uint8

// The kinds of grouping.
const (
	OneSet       GroupingKind = iota // Exprs
	Rollup                           // each prefix of Members
	Cube                             // each subset of Members
	GroupingSets                     // the sets of each of Members
)

// Grouping stands for one or more sets of keys.
type Grouping struct {
	Kind    GroupingKind
	Exprs   []Expr
	Members []Grouping
}

// Sort is ORDER BY. An int literal is a position in the output, and ALL is the
// Name "all". Directly over a Select, the keys can also read that Select's input.
type Sort struct {
	Place
	Input Relation
	Keys  []SortKey
	// Local sorts each partition on its own.
	Local bool
}

// Limit skips Offset rows and keeps Count. Either may be nil.
type Limit struct {
	Place
	Input         Relation
	Count, Offset Expr
}

// SetOpKind names a set operation as SQL does.
type SetOpKind string

// The set operations.
const (
	Union     SetOpKind = "UNION"
	Intersect SetOpKind = "INTERSECT"
	Except    SetOpKind = "EXCEPT"
)

// SetOp combines two inputs or, for Union, any number.
type SetOp struct {
	Place
	Kind   SetOpKind
	All    bool
	Inputs []Relation
}

// With defines CTEs, each for those after it and for Body.
type With struct {
	Place
	CTEs []*Alias
	Body Relation
	// Recursive lets a CTE that is a union read itself.
	Recursive bool
}

func (*Table) isRelation()         {}
func (*Files) isRelation()         {}
func (*TableFunction) isRelation() {}
func (*Values) isRelation()        {}
func (*Alias) isRelation()         {}
func (*Join) isRelation()          {}
func (*Select) isRelation()        {}
func (*Sort) isRelation()          {}
func (*Limit) isRelation()         {}
func (*SetOp) isRelation()         {}
func (*With) isRelation()          {}
