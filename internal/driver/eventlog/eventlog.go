// Package eventlog stores what the scheduler was told and what it decided, as JSON Lines.
package eventlog

import (
	"crypto/rand"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/driver/bill"
	"github.com/virga/virga/internal/driver/provision"
	"github.com/virga/virga/internal/driver/scheduler"
	"github.com/virga/virga/internal/job"
)

// Version is that of the format. A reader takes this one and all before it.
const Version = 1

// Entry is one thing that has happened. Nothing that its body refers to may be changed.
type Entry struct {
	// At is the time since the start.
	At time.Duration
	// Body has one of the types in kinds.
	Body  any
	Error string
}

var kinds = typesByName(
	Started{}, Closing{}, bill.Bill{}, Closed{},
	scheduler.InstanceRequested{}, scheduler.Rent{}, scheduler.InstanceReady{}, scheduler.Exclude{}, scheduler.InstanceNoticed{},
	scheduler.InstanceLost{}, scheduler.Return{}, scheduler.InstanceGone{}, Used{}, Printed{},
	scheduler.JobSubmitted{}, scheduler.JobRevised{}, Staged{}, Described{}, Explained{}, scheduler.Planned{}, Weighed{},
	Progressed{}, Accrued{}, scheduler.JobCancelled{}, scheduler.EndJob{},
	Launched{}, scheduler.Stop{}, Ended{}, scheduler.Commit{},
	Named{}, scheduler.Copied{}, scheduler.Moved{}, scheduler.Heartbeat{}, scheduler.DropSet{}, scheduler.Released{},
	StreamStarted{}, StreamProgressed{}, StreamEnded{},
)

func typesByName(bodies ...any) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, body := range bodies {
		types[reflect.TypeOf(body).Name()] = reflect.TypeOf(body)
	}
	return types
}

// Started opens a log.
type Started struct {
	Version int
	ID      string
	Time    time.Time
	Conf    conf.Values
	// Terms is the catalog without its types, if instances have prices.
	Terms *cluster.Catalog `json:",omitempty"`
}

// NewID returns a name for an application, which sorts by time.
func NewID(began time.Time) string {
	return fmt.Sprintf("app-%s-%s", began.UTC().Format("20060102-150405"), strings.ToLower(rand.Text()[:6]))
}

// Closing says that the application gives its instances up, so that their loss is no fault.
type Closing struct{}

// Closed ends a log, with what a list of applications shows.
type Closed struct {
	Jobs int
	Cost float64 `json:",omitzero"`
}

// Used is a process's memory, whenever that has changed. The instance may be job.Driver.
type Used struct {
	Instance int
	block.Usage
}

// Printed is the output of a worker's tasks, or a warning of the driver.
type Printed struct {
	Instance int
	Text     string
}

// Staged follows each graph of a job.
type Staged struct {
	Job    scheduler.JobID
	Stages []scheduler.Stage
}

// Described has a job's SQL, or the steps of its DataFrame.
type Described struct {
	Job  scheduler.JobID
	Text string
}

// Explained has a vertex's plan.
type Explained struct {
	Job       scheduler.JobID
	Vertex    block.Set
	Operators []job.Operator
}

// Weighed has the plans that a job could have had, from the fastest to the cheapest, without their stages.
type Weighed struct {
	Job      scheduler.JobID
	TradeOff []provision.Outline
}

// Progressed has the share of its input that a job has read.
type Progressed struct {
	Job   scheduler.JobID
	Share float64
}

// Accrued is a job's part of the bill so far.
type Accrued struct{ bill.Job }

// Named says what a cached set is.
type Named struct {
	Set  block.Set
	Name string
}

// Launched stands for scheduler.Launch, without its wiring.
type Launched struct {
	Job     scheduler.JobID
	Vertex  block.Set
	Subtask int
	job.Place
	Cores int
}

// Ended stands for scheduler.AttemptEnded, with the sum of its partitions.
type Ended struct {
	Attempt int
	Bytes   int64
	// These are as in job.Outcome.
	Fetched, Piped, Memory int64        `json:",omitzero"`
	Fault                  *job.Fault   `json:",omitempty"`
	Stored                 []job.Stored `json:",omitempty"`
	job.Figures
}

// EntryOf returns the entry for one of the scheduler's events or actions, if it has one.
func EntryOf(now time.Duration, item any) (_ Entry, isLogged bool) {
	var cause error
	switch i := item.(type) {
	case scheduler.InstanceRequested, scheduler.InstanceReady, scheduler.JobSubmitted, scheduler.Copied,
		scheduler.Commit, scheduler.DropSet, scheduler.Released, scheduler.Exclude, scheduler.Stop,
		scheduler.Planned, scheduler.Rent, scheduler.InstanceNoticed, scheduler.Return, scheduler.InstanceGone:
	case scheduler.JobRevised:
		return Entry{At: now, Body: item}, i.Graph != nil
	case scheduler.Heartbeat:
		return Entry{At: now, Body: item}, i.Evicted != nil
	case scheduler.InstanceLost:
		cause = i.Err
	case scheduler.Moved:
		cause = i.Err
	case scheduler.JobCancelled:
		cause = i.Err
	case scheduler.EndJob:
		cause = i.Err
	case scheduler.Launch:
		item = Launched{i.Job, i.Vertex.ID, i.Subtask, i.Place, i.Cores}
	case scheduler.AttemptEnded:
		item, cause = Ended{i.Attempt, i.TotalBytes(), i.Fetched, i.Piped, i.Memory, i.Fault, i.Stored, i.Figures}, i.Err
	default:
		return Entry{}, false
	}
	if cause != nil {
		return Entry{now, item, cause.Error()}, true
	}
	return Entry{At: now, Body: item}, true
}

// The most that is kept of a query or an error, and of a line of a plan or a name.
const (
	MaxTextBytes = 16 << 10
	MaxLineBytes = 1 << 10
)

// Excerpt returns a text as it may be logged: without secrets, and cut at some bytes. It holds no part of a longer text in memory.
func Excerpt(text string, limit int) string {
	// A secret that the cut divides would not be recognized.
	text = conf.RedactText(text[:min(len(text), limit+MaxTextBytes)])
	if len(text) > limit {
		text = text[:limit] + "…"
	}
	return strings.Clone(strings.ToValidUTF8(text, "\uFFFD"))
}
