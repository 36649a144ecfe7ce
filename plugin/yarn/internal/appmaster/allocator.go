package appmaster

import (
	"context"
	"sync"
	"time"

	"github.com/virga/virga/internal/hadoop/yarnapi"
)

// The pause between heartbeats doubles from the shortest, after each change, to the longest.
const shortestPause, longestPause = 25 * time.Millisecond, time.Second

// allocator keeps the ResourceManager and a ledger in step.
type allocator struct {
	scheduler *yarnapi.Scheduler
	host      string
	port      int
	changed   chan struct{}

	mu     sync.Mutex
	ledger ledger
}

func newAllocator(scheduler *yarnapi.Scheduler, host string, port int) *allocator {
	return &allocator{scheduler: scheduler, host: host, port: port, changed: make(chan struct{}, 1), ledger: newLedger()}
}

func (a *allocator) with(use func(*ledger)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	use(&a.ledger)
}

// change is with, and a heartbeat at once.
func (a *allocator) change(use func(*ledger)) {
	a.with(use)
	a.hurry()
}

func (a *allocator) hurry() {
	select {
	case a.changed <- struct{}{}:
	default:
	}
}

func (a *allocator) track(url string) { a.change(func(l *ledger) { l.tracking = url }) }

func (a *allocator) register(ctx context.Context) (largest yarnapi.Resource, _ error) {
	var tracking string
	a.change(func(l *ledger) {
		l.retell()
		tracking = l.tracking
	})
	return a.scheduler.Register(ctx, a.host, a.port, tracking)
}

// run sends heartbeats until ctx ends, or the ResourceManager will have no more.
func (a *allocator) run(ctx context.Context) error {
	for pause := shortestPause; ; {
		if err := a.beat(ctx); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-a.changed:
			pause = shortestPause
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		}
	}
}

func (a *allocator) beat(ctx context.Context) error {
	var beat yarnapi.Heartbeat
	a.with(func(l *ledger) { beat = l.heartbeat() })
	news, err := a.scheduler.Allocate(ctx, beat)
	switch {
	case err == nil:
		a.with(func(l *ledger) { l.hear(beat, news) })
	case yarnapi.IsInvalidAsk(err):
		a.change(func(l *ledger) { l.refuse(beat, err) })
		return nil
	case yarnapi.IsForgotten(err):
		_, err = a.register(ctx)
	}
	return err
}

// finish is called when run has returned. YARN then ends whatever containers are left.
func (a *allocator) finish(ctx context.Context, failure error) error {
	outcome, diagnostics := yarnapi.Success, ""
	if failure != nil {
		outcome, diagnostics = yarnapi.Failure, failure.Error()
	}
	for pause := shortestPause; ; pause = min(2*pause, longestPause) {
		isStored, err := a.scheduler.Finish(ctx, outcome, diagnostics)
		if yarnapi.IsForgotten(err) {
			_, err = a.register(ctx)
		}
		if isStored || err != nil {
			return err
		}
		time.Sleep(pause)
	}
}
