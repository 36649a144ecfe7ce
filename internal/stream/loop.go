package stream

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/virga/virga/internal/function"
	"github.com/virga/virga/internal/stream/checkpoint"
	"github.com/virga/virga/internal/stream/state"
)

const (
	// A query that has found nothing looks again after a pause that grows with the time that it has been idle.
	leastPause, mostPause = 5 * time.Millisecond, 250 * time.Millisecond
	// searchesPerPause keeps an idle query from spending its time on listing a large folder.
	searchesPerPause   = 4
	idleReportInterval = 10 * time.Second
	// timeoutInterval is the least time between batches that only serve timeouts by processing time.
	timeoutInterval = time.Second
)

func (r *run) loop() error {
	trigger := r.Definition.Trigger
	var waiters []chan struct{}
	for busy, reported := time.Now(), time.Now(); ; {
		began := time.Now()
		if more := r.takeWaiters(); more != nil {
			waiters = append(waiters, more)
		}
		r.setStatus("Getting offsets", false, true)
		p, err := r.next(began)
		if p != nil && err == nil {
			r.setStatus("Processing new data", len(p.Pieces) > 0, true)
			err = r.execute(p, began)
			busy, reported = time.Now(), time.Now()
		}
		if err != nil || trigger.IsOnce || trigger.IsBounded && p == nil {
			return err
		}
		pause, message := time.Duration(0), "Waiting for next trigger"
		if p == nil {
			for _, waiter := range waiters {
				close(waiter)
			}
			waiters, message = nil, "Waiting for data to arrive"
			pause = min(max(time.Since(busy)/8, leastPause), max(mostPause, searchesPerPause*time.Since(began)))
		}
		if time.Since(reported) >= idleReportInterval {
			reported = time.Now()
			r.reportIdle()
		}
		r.setStatus(message, p != nil && len(p.Pieces) > 0, false)
		if err := r.pause(began, pause); err != nil {
			return err
		}
	}
}

// pause waits for the next multiple of the trigger's interval, if it has one.
func (r *run) pause(began time.Time, pause time.Duration) error {
	woken := r.woken
	if interval := r.Definition.Trigger.Interval; interval > 0 {
		pause, woken = time.Until(began.Truncate(interval).Add(interval)), nil
	}
	if pause > 0 {
		select {
		case <-time.After(pause):
		case <-woken:
		case <-r.ctx.Done():
		}
	}
	return r.ctx.Err()
}

// next returns the batch that is due, once the log has it, or nil.
func (r *run) next(now time.Time) (_ *checkpoint.Plan, err error) {
	if p := r.pending; p != nil {
		r.pending = nil
		return p, nil
	}
	last := r.known.Last
	p := &checkpoint.Plan{Batch: last.Batch + 1, Time: max(now.UnixMilli()*1000, last.Time), Watermark: r.watermark(), Pieces: map[int]json.RawMessage{}}
	for i, f := range r.feeds {
		piece, err := f.Next(r.ctx, r.Definition.Trigger.IsOnce)
		if piece != nil && err == nil {
			p.Pieces[i], err = json.Marshal(piece)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(p.Pieces) == 0 && !r.hasExpiries(p) {
		return nil, nil
	}
	return p, r.log.Plan(r.ctx, p)
}

// watermark returns that of the next batch, which never goes back.
func (r *run) watermark() int64 {
	switch {
	case len(r.known.Watermarks) == 0:
		return r.known.Last.Watermark
	case r.settings.FollowsFastest:
		return max(r.known.Last.Watermark, slices.Max(r.known.Watermarks))
	}
	return max(r.known.Last.Watermark, slices.Min(r.known.Watermarks))
}

// hasExpiries reports whether a batch has work even without rows.
func (r *run) hasExpiries(p *checkpoint.Plan) bool {
	for i, clock := range r.clocks {
		switch last := r.known.Last; {
		case !r.settings.RunsWithoutRows:
		case clock == function.EventTime && p.Watermark > last.Watermark:
			return true
		case clock == function.ProcessingTime && p.Time-last.Time >= timeoutInterval.Microseconds():
			if state.Pick("", r.known.States[i].Files, state.MayBeDue(p.Time)) != nil {
				return true
			}
		}
	}
	return false
}
