// Package python runs users' Python functions in processes that are reused, a batch of Arrow at a time.
package python

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/virga/virga/internal/data/arrowio"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
)

// The functions whose first argument is an encoded Definition.
// One that aggregates takes each group as an array, and a table function returns an array.
const (
	Steady   = "python_function"
	Volatile = "volatile_python_function"
)

// Functions is this family.
var Functions = function.Foreign(Steady, Volatile, newKernel)

// Definition is a function as PySpark sends it, and how it is called.
type Definition struct {
	Name string `json:"name"`
	// Kind is PySpark's number for how the function takes and gives its values, or Analyzes.
	Kind    int32  `json:"kind"`
	Pickle  []byte `json:"pickle"`
	Version string `json:"version"` // of Python
	// Names has, for each argument, the name by which it is given, or nothing.
	Names []string `json:"names"`

	// Batch and Partition say which of a stream's rows it takes.
	Batch     int64 `json:"batch"`
	Partition int   `json:"partition"`

	// The rest is for table functions.
	Constant []bool `json:"constant"` // for each argument
	Table    int    `json:"table"`    // the place, from 1, of the argument that is a table
	Analysis []byte `json:"analysis"` // an Analysis.Pickle
}

// Analyzes is the Kind of a call that gives a table function's Analysis, as JSON.
const Analyzes = -1

// Analysis is what a table function says of a call. Its names are SQL expressions.
type Analysis struct {
	Schema      string
	Pickle      []byte
	Whole       bool
	PartitionBy []string
	OrderBy     []struct {
		Name                  string
		Ascending, NullsFirst bool
	}
	Select []struct{ Name, Alias string }
}

// Encode returns the definition as a call's first argument.
func (d Definition) Encode() string {
	text, _ := json.Marshal(d) // Strings and numbers always encode.
	return string(text)
}

// site is one call in one query.
type site struct {
	ctx       context.Context
	libraries *function.Libraries
	setup     []byte // all that a process must know of it
	key       [sha256.Size]byte
	schema    *arrow.Schema
	results   []types.Field
	pending   *vector.Batch // the arguments that are yet to be sent
}

func newSite(env function.Env, definition string, arguments []types.Field, result types.Type, results []types.Field) (*site, error) {
	s := &site{ctx: cmp.Or(env.Context, context.Background()), libraries: cmp.Or(env.Libraries, noLibraries), results: results, pending: &vector.Batch{}}
	for _, argument := range arguments {
		s.pending.Columns = append(s.pending.Columns, vector.New(argument.Type))
	}
	setup, err := json.Marshal(map[string]any{
		"query": env.Now, "definition": json.RawMessage(definition), "zone": env.Zone.String(), "rows": env.FrameRows,
		"arguments": json.RawMessage(types.Struct(arguments...).JSON()), "result": json.RawMessage(result.JSON()),
	})
	s.setup, s.key, s.schema = setup, sha256.Sum256(setup), arrowio.Schema(arguments, env.Zone.String())
	return s, err
}

// send gives a process the pending arguments, and emits what it makes of them. After an error the process is gone.
func (s *site) send(p *process, kind byte, emit func(*vector.Batch) error) error {
	request, err := arrowio.Encode(s.schema, s.pending)
	if s.pending.Reset(0); err == nil {
		err = p.call(s, kind, request, func(reply []byte) error { return arrowio.Decode(reply, s.results, emit) })
	}
	if err != nil {
		p.end()
	}
	return err
}

func newKernel(call function.Site) (function.Kernel, error) {
	definition, _ := function.Literal[string](call.Args[0])
	var arguments []types.Field
	for i, arg := range call.Args[1:] {
		arguments = append(arguments, types.Field{Name: fmt.Sprint("_", i), Type: arg.Type(), Nullable: true})
	}
	s, err := newSite(call.Env, definition, arguments, call.Result, []types.Field{{Name: "result", Type: call.Result, Nullable: true}})
	return func(args []*vector.Vector, out *vector.Vector) error {
		s.pending.AppendRows(&vector.Batch{Columns: args[1:]}, vector.AllRows(out.Len()))
		out.Reset(0)
		p, err := take(s)
		if err != nil {
			return err
		}
		err = s.send(p, compute, func(batch *vector.Batch) error {
			out.Append(batch.Columns[0])
			return nil
		})
		if err == nil {
			p.release()
		}
		return err
	}, err
}
