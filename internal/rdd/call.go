package rdd

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/virga/virga/internal/codec"
	"github.com/virga/virga/internal/ship"
)

// call is one use of the public API.
type call struct {
	// name is the operation and the user's line, as in "Map at main.go:12".
	name string
	// err is why the call was refused, for the next action to return.
	err error
	// functions are the user's own, which keep the broadcasts that are bound to them reachable.
	functions []any
}

const module = "github.com/virga/virga"

func newCall() *call {
	var counters [32]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(2, counters[:])])
	for operation := "rows"; ; {
		frame, more := frames.Next()
		if strings.HasPrefix(frame.Function, module+".") || strings.HasPrefix(frame.Function, module+"/graph.") {
			public, _, _ := strings.Cut(strings.ReplaceAll(frame.Function, "[...]", ""), ".func")
			operation = public[strings.LastIndex(public, ".")+1:]
		} else if !more || !strings.HasPrefix(frame.Function, module+"/internal/rdd.") && !strings.HasPrefix(frame.Function, module+"/internal/bridge.") {
			return &call{name: fmt.Sprintf("%s at %s:%d", operation, filepath.Base(frame.File), frame.Line)}
		}
	}
}

// refuse notes the call's first error, if err is one.
func (c *call) refuse(err error) {
	if c.err == nil && err != nil {
		c.err = fmt.Errorf("%s: %w", c.name, err)
	}
}

// partitions checks a number of partitions that may be left out, and is then 0.
func (c *call) partitions(numbers ...int) int {
	switch {
	case len(numbers) == 0:
	case len(numbers) > 1:
		c.refuse(fmt.Errorf("it takes one number of partitions, not %d", len(numbers)))
	case numbers[0] < 1 || numbers[0] > MaxPartitions:
		c.refuse(fmt.Errorf("the number of partitions must be from 1 to %d, not %d", MaxPartitions, numbers[0]))
	default:
		return numbers[0]
	}
	return 0
}

func shipped[F any](c *call, f F) ship.Func[F] {
	shipped, err := ship.NewFunc(f)
	c.refuse(err)
	c.functions = append(c.functions, f)
	return shipped
}

// carries refuses the call unless values of a type can be encoded, and reports whether it still stands.
func carries[T any](c *call) bool {
	_, err := codec.For[T]()
	c.refuse(err)
	return c.err == nil
}

// snapshot is a value of which each use gets a fresh copy.
type snapshot[T any] []byte

func snapshotOf[T any](c *call, v T) (s snapshot[T]) {
	if carries[T](c) {
		c.refuse(protect(func() { s = codecOf[T]().Append(nil, &v) }))
	}
	return s
}

// copier returns a function that makes copies.
func (s snapshot[T]) copier() func() T {
	c, cell := codecOf[T](), new(T)
	return func() T {
		c.Decode(s, cell)
		return *cell
	}
}
