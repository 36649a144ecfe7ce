// Package standalone is virga's own cluster manager: a master, a daemon on each
// host, and the cluster.Manager of the applications that use them.
//
// Only the master listens. It keeps nothing that daemons and applications do not
// tell it again when they reconnect, so it can be restarted, or another elected, under running work.
package standalone

import (
	"crypto/sha256"
	"fmt"
	"runtime"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/rpc"
)

// protocolVersion changes when an older peer would misread a message. New fields need no change.
const protocolVersion = 2

// The master's methods. A status without a state is a heartbeat.
const (
	standingMethod rpc.Method[opening[struct{}], standing]      = "standalone.Standing"
	joinMethod     rpc.Method[opening[report], order]           = "standalone.Join"
	holdMethod     rpc.Method[opening[hold], cluster.Status]    = "standalone.Hold"
	surveyMethod   rpc.Method[opening[string], survey]          = "standalone.Survey"
	uploadMethod   rpc.Method[opening[piece], bool]             = "standalone.Upload"
	downloadMethod rpc.Method[opening[digest], []byte]          = "standalone.Download"
	submitMethod   rpc.Method[opening[launch], cluster.Status]  = "standalone.Submit"
	statusMethod   rpc.Method[opening[inquiry], cluster.Status] = "standalone.Status"
)

// opening wraps a request. The first on each stream must have the version.
type opening[T any] struct {
	Version int `cbor:",omitempty"`
	Body    T
}

func open[T any](body T) opening[T] { return opening[T]{protocolVersion, body} }

// handle serves a method, once the caller's version has proved to be the master's.
func handle[T, Reply any](method rpc.Method[opening[T], Reply], serve func(T, *rpc.Stream[Reply, opening[T]]) error) rpc.Handler {
	return method.Handle(func(stream *rpc.Stream[Reply, opening[T]]) error {
		first, err := stream.Receive()
		if err != nil {
			return err
		}
		if first.Version != protocolVersion {
			return fmt.Errorf("the master speaks version %d of the protocol, and this program version %d: use one release of virga for both", protocolVersion, first.Version)
		}
		return serve(first.Body, stream)
	})
}

// standing is what a master says of itself, at once and whenever it changes.
type standing struct {
	IsActive bool
	Term     term
}

// thisPlatform is what this binary runs on.
const thisPlatform = runtime.GOOS + "/" + runtime.GOARCH

type digest [sha256.Size]byte

// file is a binary or one of spark.files. Its name is a base name.
type file struct {
	Name   string
	Digest digest
}

// piece is part of an upload. The first has only the digest and the size.
type piece struct {
	Digest digest
	Size   int64
	Data   []byte
}

// host describes a daemon. Its ID lasts as long as its process.
type host struct {
	ID, Address, Platform string
	Type                  cluster.Type
	DriversDir            string
}

// claim is one process's share of a host. It holds no secret.
type claim struct {
	ID, Name string
	Driver   bool
	// Supervised has a driver started again until it succeeds or is killed.
	Supervised bool
	Platform   string
	// Type has no name if any will do.
	Type cluster.Type
	// Prefer is the host that the application planned it for.
	Prefer string
}

// program is what runs in a claim: a worker with its ticket, or a driver with the rest.
type program struct {
	Binary file
	Ticket string
	Files  []file
	Args   []string
	Conf   conf.Values
}

type launch struct {
	Claim   claim
	Program program
}

// hold is an application's message about one of its workers. An empty one is a heartbeat.
type hold struct {
	Launch *launch
	// Resume says that an earlier connection saw the worker start.
	Resume  bool
	Release bool
}

// report is a daemon's message. The first has the host and all its processes,
// later ones those that have ended or failed. An empty one is a heartbeat.
type report struct {
	Host      *host
	Processes []outcome
}

type outcome struct {
	Claim  claim
	Status cluster.Status
	// Program is that of a supervised driver that runs, for a master that may have to move it.
	Program *program
}

// order is the master's message to a daemon. An empty one is a heartbeat.
type order struct {
	Start *launch
	Stop  string
}

// survey is the cluster as one application sees it.
type survey struct {
	Rooms []room
	// Settling says that the master is so young that daemons may still be on their way.
	Settling bool
}

// room is a host, less the asking application's own driver, and what is free of it now.
type room struct {
	Host host
	Free cluster.Type
}

type inquiry struct {
	ID   string
	Kill bool
}
