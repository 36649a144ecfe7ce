package driver

import (
	"context"
	"errors"
	"time"

	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/driver/eventlog"
	"github.com/virga/virga/internal/driver/provision"
	"github.com/virga/virga/internal/driver/scheduler"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/worker"
)

// This file records what only people need to know.

// sampleInterval is how often the driver notes its memory, and its jobs' progress and cost.
const sampleInterval = time.Second

var errCancelledInUI = errors.New("the job was cancelled in the web UI")

type descriptionKey struct{}

// WithDescription gives the jobs of a context their SQL, or another text that says what they are.
func WithDescription(ctx context.Context, text string) context.Context {
	return context.WithValue(ctx, descriptionKey{}, text)
}

// Cancel fails a job, if it still runs, at the wish of someone who watches it.
func (d *Driver) Cancel(id scheduler.JobID) {
	d.tell(scheduler.JobCancelled{Job: id, Err: errCancelledInUI})
}

// Name says what a cached set is.
func (d *Driver) Name(set block.Set, name string) {
	if d.isWatched {
		d.record(eventlog.Named{Set: set, Name: eventlog.Excerpt(name, eventlog.MaxLineBytes)})
		d.sampleMemory()
	}
}

// Tell adds an entry about a stream to the event log.
func (d *Driver) Tell(body any) {
	if d.isWatched {
		d.record(body)
	}
}

func (d *Driver) keepWatch() {
	for ticks, samples := time.Tick(tickInterval), time.Tick(sampleInterval); ; {
		select {
		case <-d.ctx.Done():
			return
		case <-ticks:
			d.Flush()
		case <-samples:
			d.sampleMemory()
			d.sampleJobs(0)
		}
	}
}

func (d *Driver) sampleMemory() {
	usage := d.Blocks().Usage()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.recordUsage(job.Driver, &d.usage, usage)
}

func (d *Driver) recordUsage(instance int, last *block.Usage, usage block.Usage) {
	if !usage.Equal(*last) && !d.closed {
		*last = usage
		d.record(eventlog.Used{Instance: instance, Usage: usage})
	}
}

// sampleJobs notes the progress and the cost of the jobs that run, and the cost of one that has just ended.
func (d *Driver) sampleJobs(ended scheduler.JobID) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.jobs {
		if s.client.Progress == nil {
			continue
		}
		if share := s.client.Progress(); share >= s.progress+0.01 {
			s.progress = share
			d.record(eventlog.Progressed{Job: s.id, Share: share})
		}
	}
	if !d.IsPriced() || len(d.jobs) == 0 && ended == 0 {
		return
	}
	now := time.Since(d.began)
	// A job's cost is noted again once its age has grown by a twentieth, lest a long one fill the log.
	isDue := func(id scheduler.JobID) bool {
		s := d.jobs[id]
		return id == ended || s != nil && now-s.billedAt >= (now-s.submittedAt)/20
	}
	for _, billed := range d.scheduler.JobBills(now, isDue) {
		if s := d.jobs[scheduler.JobID(billed.ID)]; s != nil {
			s.billedAt = now
		}
		d.record(eventlog.Accrued{Job: billed})
	}
}

// recordReport is called without the driver's lock.
func (d *Driver) recordReport(m *member, report worker.Report) {
	if report.Printed != "" {
		d.record(eventlog.Printed{Instance: m.ID, Text: eventlog.Excerpt(report.Printed, 2*eventlog.MaxTextBytes)})
	}
	if report.Usage != nil {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.recordUsage(m.ID, &m.usage, *report.Usage)
	}
}

// describe records a job's text, while its first tasks run.
func (d *Driver) describe(ctx context.Context, s *submission) {
	if text, _ := ctx.Value(descriptionKey{}).(string); text != "" && d.isWatched {
		d.record(eventlog.Described{Job: s.id, Text: eventlog.Excerpt(text, eventlog.MaxTextBytes)})
	}
}

// explain records the plans of the vertices that are new in a graph.
func (d *Driver) explain(s *submission, graph *job.Graph) {
	if !d.isWatched || graph == nil {
		return
	}
	for _, v := range graph.Vertices {
		if code, ok := v.Code.(job.Explainer); ok && !v.IsPlaceholder && !s.explained[v.ID] {
			s.explained[v.ID] = true
			operators := code.Explain()
			for i := range operators {
				operators[i].Text = eventlog.Excerpt(operators[i].Text, eventlog.MaxLineBytes)
			}
			d.record(eventlog.Explained{Job: s.id, Vertex: v.ID, Operators: operators})
		}
	}
}

// conclude records what a job has left behind.
func (d *Driver) conclude(s *submission) {
	if d.isWatched {
		d.sampleMemory()
	}
	if d.isWatched && d.IsPriced() {
		d.sampleJobs(s.id)
	}
}

// prepareTradeOff is called before a job is submitted. Its result has the job's trade-off worked out in the background.
func (d *Driver) prepareTradeOff(e scheduler.JobSubmitted) func(scheduler.JobID) {
	skip := func(scheduler.JobID) {}
	if !d.isWatched || !d.IsProvisioned() {
		return skip
	}
	p, err := d.problem(e)
	if err != nil {
		return skip // The job fails with it.
	}
	return func(id scheduler.JobID) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if !d.closed {
			d.busy.Go(func() { d.record(weigh(id, p)) })
		}
	}
}

func weigh(id scheduler.JobID, p provision.Problem) eventlog.Weighed {
	weighed := eventlog.Weighed{Job: id}
	plans, _ := provision.TradeOff(p) // A job that has no plan says why.
	for _, plan := range plans {
		outline := p.Outline(plan)
		for i := range outline.Steps {
			outline.Steps[i].Stages = nil
		}
		weighed.TradeOff = append(weighed.TradeOff, outline)
	}
	return weighed
}
