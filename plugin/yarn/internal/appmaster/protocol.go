package appmaster

import (
	"time"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/internal/rpc"
)

const (
	// Attach lasts as long as a driver. That sends a Word first and, unless it dies, last.
	Attach rpc.Method[Word, Welcome] = "yarn.Attach"
	// Run lasts as long as a worker's container. The driver sends one Order, and closes its side to give the container back.
	Run rpc.Method[Order, Event] = "yarn.Run"
)

// Word is what a driver says of itself.
type Word struct {
	UI string
	// Failure is why the program has failed, if it has.
	Failure string
}

// Welcome answers a driver's first word.
type Welcome struct {
	// Largest is the most that the queue gives one container, or zero if that is not known.
	Largest yarnapi.Resource
}

// Order asks for a worker.
type Order struct {
	Size  yarnapi.Resource
	Label string
	Env   map[string]string
	// Wait, unless it is zero, is how long the container may be pending.
	Wait time.Duration
}

// Event has one of its fields set. The last one has End.
type Event struct {
	Warning, Notice string
	End             *End
}

// End says why a worker is no more. It is an error, which wraps that of package cluster that applies.
type End struct {
	Cause string
	Kind  Kind
}

// Kind tells apart the ends that a driver treats differently.
type Kind int

// The kinds.
const (
	Lost Kind = iota
	NoCapacity
	NotStarted
	OutOfMemory
	Preempted
)

func (e *End) Error() string {
	if kind := e.Unwrap(); kind != nil {
		return kind.Error() + ": " + e.Cause
	}
	return e.Cause
}

func (e *End) Unwrap() error {
	return map[Kind]error{NoCapacity: cluster.ErrNoCapacity, NotStarted: cluster.ErrNotStarted, OutOfMemory: cluster.ErrOutOfMemory}[e.Kind]
}
