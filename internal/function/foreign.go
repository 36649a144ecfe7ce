package function

import (
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/function/expr"
	"github.com/virga/virga/internal/memory"
)

// Transformer is code that makes any number of rows of each group of rows. It is data that package ship can carry.
type Transformer interface {
	// String names it in plans.
	String() string
	// Start returns the state of one thread.
	Start(site TransformSite) (Transformation, error)
}

// Stateful is a Transformer that a stream gives a state for each key.
//
// Its arguments are a key, and then a value or, if that is NULL, the key's state and when that times out. Its columns
// are a key, its new state and timeout, and then a result. Each row has either a state or a result.
type Stateful interface {
	Transformer
	// Timeouts returns the clock by which states time out.
	Timeouts() Clock
	// At returns the code for a batch that began at some time, with some watermark. Both are in microseconds.
	At(now, watermark int64) Transformer
}

// Clock is a kind of time.
type Clock uint8

// The clocks.
const (
	NoClock Clock = iota
	ProcessingTime
	EventTime
)

// TransformSite is where a Transformation runs.
type TransformSite struct {
	Env     Env
	In, Out []types.Field
	Account *memory.Account
	// Task, Morsel and Thread tell it from every other of its attempt. The first two follow the order of the rows.
	Task, Morsel, Thread int
	Attempt              int
	// Anyhow says that its groups are any stretches of the input.
	Anyhow bool
}

// Transformation takes one group after another. Each batch is valid only during the call that it is passed to.
type Transformation interface {
	// Add takes the next rows of the current group, which it starts if there is none.
	Add(batch *vector.Batch, emit func(*vector.Batch) error) error
	EndGroup(emit func(*vector.Batch) error) error
	// Close gives up any group that has not ended.
	Close()
}

// Libraries is the files that a session's Python functions can import or read. It never changes.
type Libraries struct {
	Digest string
	Files  map[string][]byte // by their relative paths
}

// Unwritable is the Signature of a function whose calls virga builds itself.
func Unwritable([]expr.Expr) (Typing, error) {
	return Typing{}, sqlerr.Unsupported.New("Only virga itself can call this function.")
}

// Foreign declares the two hidden functions that run users' code, whose first argument is that code. The analyzer types their calls itself.
func Foreign(steady, volatile string, kernel func(Site) (Kernel, error)) []*Function {
	return []*Function{
		{Name: steady, Hidden: true, Nulls: MaybeNull, Signature: Unwritable, Kernel: kernel},
		{Name: volatile, Hidden: true, Nulls: MaybeNull, Signature: Unwritable, Kernel: kernel, Volatile: true},
	}
}
