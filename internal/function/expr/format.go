package expr

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
)

func (c Column) String() string    { return fmt.Sprintf("%s#%d", c.Name, c.ID) }
func (e *Ref) String() string      { return e.Column.String() }
func (e *And) String() string      { return "(" + Join(e.Terms, " AND ") + ")" }
func (e *Or) String() string       { return "(" + Join(e.Terms, " OR ") + ")" }
func (e *Coalesce) String() string { return "coalesce(" + Join(e.Args, ", ") + ")" }
func (e *In) String() string       { return fmt.Sprintf("(%s IN (%s))", e.Arg, Join(e.List, ", ")) }
func (e *Field) String() string    { return e.Arg.String() + "." + e.Arg.Type().Fields[e.Index].Name }

func (e *Literal) String() string {
	const maxShownBytes = 64 // A function's code or a model is no reading.
	if bytes, ok := e.Value.(string); ok && e.Result.Kind == types.KindBinary && len(bytes) > maxShownBytes {
		return fmt.Sprintf("<%d bytes>", len(bytes))
	}
	return text.SQLLiteral(e.Result, e.Value, time.UTC)
}

func (e *Call) String() string {
	if len(e.Args) == 2 && !unicode.IsLetter(rune(e.Name[0])) {
		return "(" + Join(e.Args, " "+e.Name+" ") + ")"
	}
	return e.Name + "(" + Join(e.Args, ", ") + ")"
}

func (e *Cast) String() string {
	if e.Try {
		return fmt.Sprintf("try_cast(%s AS %s)", e.Arg, e.To)
	}
	return fmt.Sprintf("cast(%s AS %s)", e.Arg, e.To)
}

func (e *Case) String() string {
	var s strings.Builder
	for _, b := range e.Branches {
		fmt.Fprintf(&s, " WHEN %s THEN %s", b.When, b.Then)
	}
	return fmt.Sprintf("CASE%s ELSE %s END", &s, e.Else)
}

// Join renders items with a separator between them.
func Join[T fmt.Stringer](items []T, separator string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = item.String()
	}
	return strings.Join(parts, separator)
}
