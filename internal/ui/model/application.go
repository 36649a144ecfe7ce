// Package model folds an application's event log into what its pages show. What it keeps is bounded.
//
// Times are since the application's start. Nothing here is safe for concurrent use.
package model

import (
	"time"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/driver/bill"
	"github.com/virga/virga/internal/driver/eventlog"
	"github.com/virga/virga/internal/driver/scheduler"
	"github.com/virga/virga/internal/job"
)

// Status is how far an application, a job, a stage or a task has come.
type Status uint8

// The statuses.
const (
	Pending Status = iota
	Running
	Succeeded
	Failed
	Cancelled
	Skipped
	// Unfinished is what was running when its log ended.
	Unfinished
	statuses
)

func (s Status) String() string {
	return [...]string{"pending", "running", "succeeded", "failed", "cancelled", "skipped", "unfinished"}[s]
}

// Limits are the most that is kept of what has ended.
type Limits struct{ Jobs, Stages, Tasks, Workers int }

// LimitsOf returns those that some settings give.
func LimitsOf(values conf.Values) Limits {
	return Limits{conf.RetainedJobs.In(values), conf.RetainedStages.In(values), conf.RetainedTasks.In(values), conf.RetainedWorkers.In(values)}
}

// Application is all that is known of one.
type Application struct {
	eventlog.Started
	Status Status
	Now    time.Duration
	// Damage says why the rest of its log cannot be read.
	Damage string

	// Jobs and Workers are those that are kept, the oldest first.
	Jobs    []*Job
	Workers []*Worker
	Streams []*Stream
	// Driver is one of Workers too, on a local master.
	Driver *Worker

	// These count what is no longer kept too.
	JobCounts, TaskCounts [statuses]int
	Totals                Totals
	Idleness              Idleness

	limits    Limits
	isClosing bool
	finalBill *bill.Bill
	names     map[block.Set]string
	attempts  map[int]*attempt // that run
	lastStage int
	fleet
	retention
}

// New returns an application of which nothing is known yet.
func New(limits Limits) *Application {
	driver := &Worker{ID: job.Driver, Requested: 0, Ready: 0, Left: Never, Gone: Never}
	return &Application{
		Status: Running, Driver: driver, limits: limits,
		names: map[block.Set]string{}, attempts: map[int]*attempt{}, fleet: fleet{workerOf: map[int]*Worker{}},
	}
}

// Name returns the one that its user gave it.
func (a *Application) Name() string { return conf.AppName.In(a.Conf) }

// Advance lets time pass.
func (a *Application) Advance(now time.Duration) {
	if now > a.Now && a.Status == Running {
		a.Idleness.add((now - a.Now).Seconds(), &a.fleet)
		a.Now = now
	}
}

// Apply takes the next entry. One about something that is not known changes nothing.
func (a *Application) Apply(e eventlog.Entry) {
	a.Advance(e.At)
	switch body := e.Body.(type) {
	case eventlog.Launched:
		a.launch(e.At, body)
	case eventlog.Ended:
		a.end(e.At, body, e.Error)
	case scheduler.Commit:
		a.commit(e.At, body)
	case scheduler.Stop:
		if t := a.attempts[body.Place.Attempt]; t != nil {
			t.isStopped = true
		}
	case eventlog.Started:
		a.Started = body
	case eventlog.Named:
		a.name(body)
	case scheduler.Released:
		delete(a.names, body.Set)
	case eventlog.StreamStarted, eventlog.StreamProgressed, eventlog.StreamEnded:
		a.applyToStream(e)
	case eventlog.Closing:
		a.isClosing = true
	case bill.Bill:
		a.finalBill = &body
		for _, billed := range body.Jobs {
			a.applyToJob(eventlog.Entry{Body: eventlog.Accrued{Job: billed}})
		}
	case eventlog.Closed:
		a.Status = Succeeded
	default:
		a.applyToJob(e)
		a.applyToWorker(e)
	}
}

// Abandon says that the log has ended. What still runs is then unfinished.
func (a *Application) Abandon() {
	if a.Status != Running {
		return
	}
	a.endAttempts(a.Now, Unfinished, "", func(*attempt) bool { return true })
	for _, j := range a.Jobs {
		if j.Status == Running {
			a.settle(j, a.Now, Unfinished)
		}
	}
	for _, s := range a.Streams {
		if s.Status == Running {
			s.Status, s.To = Unfinished, a.Now
		}
	}
	a.Status = Unfinished
}

// Never is the time of what has not happened.
const Never = time.Duration(1<<63 - 1)

// Span is a stretch of time. Its end is Never while it lasts.
type Span struct{ From, To time.Duration }

// Until returns its length, up to a time.
func (s Span) Until(now time.Duration) time.Duration { return max(min(s.To, now)-s.From, 0) }

// Window returns the time of which the jobs are kept.
func (a *Application) Window() Span {
	if a.DroppedJobs > 0 {
		return Span{a.Jobs[0].From, a.Now}
	}
	return Span{0, a.Now}
}
