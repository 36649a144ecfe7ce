// Package gofunc runs users' Go functions on columns.
package gofunc

import (
	"fmt"
	"reflect"
	"runtime/debug"

	"github.com/virga/virga/internal/data/gotype"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/ship"
)

// The functions whose first argument is a Code, as package ship writes it.
const (
	Steady   = "go_function"
	Volatile = "volatile_go_function"
)

// Mark starts the payload of a function in a Connect plan that is Go's, and not the JVM's.
const Mark = "virga go\x00"

// Functions is this family.
var Functions = function.Foreign(Steady, Volatile, newKernel)

var failed = sqlerr.Condition{Name: "FAILED_EXECUTE_UDF", SQLState: "39000"}

// Code is a function of some types.
type Code interface {
	// open returns variables for the arguments and the result, and what calls the function with them.
	open() (args []any, result any, call func(), err error)
}

// Unary, Binary and Ternary are Code. They spare the cost of a call by reflection.
type (
	Unary[A, R any]         struct{ F ship.Func[func(A) R] }
	Binary[A, B, R any]     struct{ F ship.Func[func(A, B) R] }
	Ternary[A, B, C, R any] struct{ F ship.Func[func(A, B, C) R] }
)

// Effect is Code whose result is false.
type Effect[A any] struct{ F ship.Func[func(A)] }

func (c Effect[A]) open() ([]any, any, func(), error) {
	f, err := c.F.Open(nil)
	a := new(A)
	return []any{a}, new(bool), func() { f(*a) }, err
}

func (c Unary[A, R]) open() ([]any, any, func(), error) {
	f, err := c.F.Open(nil)
	a, r := new(A), new(R)
	return []any{a}, r, func() { *r = f(*a) }, err
}

func (c Binary[A, B, R]) open() ([]any, any, func(), error) {
	f, err := c.F.Open(nil)
	a, b, r := new(A), new(B), new(R)
	return []any{a, b}, r, func() { *r = f(*a, *b) }, err
}

func (c Ternary[A, B, C, R]) open() ([]any, any, func(), error) {
	f, err := c.F.Open(nil)
	a, b, third, r := new(A), new(B), new(C), new(R)
	return []any{a, b, third}, r, func() { *r = f(*a, *b, *third) }, err
}

// Call is Code, and how it takes its arguments.
type Call struct {
	Name string
	Code Code
	// OfRows says that the one argument is a struct of a table's columns.
	OfRows bool
}

// parameter is where one argument goes.
type parameter struct {
	variable reflect.Value
	read     gotype.Reader
	// A NULL that the variable cannot hold makes the result NULL, as in Spark.
	skipsNull bool
}

func decode[T any](encoded []byte) (T, error) {
	decoded, err := ship.Unmarshal(encoded)
	code, ok := decoded.(T)
	if !ok {
		return code, failed.New("A Go function can only run in its own program: %v.", err)
	}
	return code, nil
}

func newKernel(site function.Site) (_ function.Kernel, err error) {
	encoded, _ := function.Literal[string](site.Args[0])
	c, err := decode[Call]([]byte(encoded))
	if err != nil {
		return nil, err
	}
	defer c.catch(&err)
	variables, result, call, err := c.Code.open()
	if err != nil {
		return nil, err
	}
	if len(variables) != len(site.Args)-1 {
		return nil, function.WrongArgumentCount.New("%s takes %d arguments, but has %d.", c.Name, len(variables), len(site.Args)-1)
	}
	params := make([]parameter, len(variables))
	for i, variable := range variables {
		if params[i], err = c.parameter(i, reflect.ValueOf(variable).Elem(), site.Args[i+1].Type()); err != nil {
			return nil, err
		}
	}
	returned := reflect.ValueOf(result).Elem()
	write := gotype.NewWriter(returned.Type())
	compute := func(args []*vector.Vector, out *vector.Vector, row int) error {
		for i, p := range params {
			if p.skipsNull && args[i].IsNull(row) {
				out.SetNull(row)
				return nil
			}
			if err := p.read(args[i], row, p.variable); err != nil {
				return err
			}
		}
		call()
		return write(out, row, returned)
	}
	return func(args []*vector.Vector, out *vector.Vector) (err error) {
		defer c.catch(&err)
		for row := 0; row < out.Len() && err == nil; row++ {
			err = compute(args[1:], out, row)
		}
		return err
	}, nil
}

func (c Call) parameter(i int, variable reflect.Value, from types.Type) (parameter, error) {
	if c.OfRows {
		read, err := gotype.NewRowReader(variable.Type(), from.Fields)
		return parameter{variable: variable, read: func(v *vector.Vector, row int, into reflect.Value) error {
			v, row = v.Locate(row)
			return read(v.Children, row, into)
		}}, err
	}
	read, err := gotype.NewReader(variable.Type(), from, fmt.Sprintf("argument %d of %s", i+1, c.Name))
	return parameter{variable, read, !gotype.CanBeNull(variable.Type())}, err
}

func (c Call) catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case interface{ Failure() error }:
		*err = failed.New("%s failed: %w", c.Name, cause.Failure())
	default:
		*err = failed.New("%s panicked: %v\n\n%s", c.Name, cause, debug.Stack())
	}
}
