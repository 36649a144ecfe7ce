package appmaster

import (
	"context"
	"fmt"
	"time"

	"github.com/virga/virga/internal/hadoop/yarnapi"
	"github.com/virga/virga/internal/rpc"
)

const (
	// SlowStart is how long the user waits for YARN before being told so.
	SlowStart = 10 * time.Second
	// confirmationWait is how long YARN has to confirm that a container is gone. It never does for one that it forgot in a failover.
	confirmationWait = 10 * time.Second
)

// worker is the life of one container.
type worker struct {
	*master
	Order
	stream *rpc.Stream[Event, Order]
	claim  *claim
}

func (m *master) runWorker(stream *rpc.Stream[Event, Order]) error {
	<-m.isRegistered
	order, err := stream.Receive()
	if err != nil {
		return err
	}
	wanted, giveBack := context.WithCancel(context.Background())
	defer giveBack()
	go func() {
		_, _ = stream.Receive() // Its end and its breaking mean the same.
		giveBack()
	}()
	w := &worker{master: m, Order: order, stream: stream}
	return stream.Send(Event{End: w.run(wanted)})
}

// run returns when nothing of the container is left.
func (w *worker) run(wanted context.Context) *End {
	launch, err := orders{Env: w.Env}.launch(w.Files)
	if err != nil {
		return &End{err.Error(), NotStarted}
	}
	w.allocator.change(func(l *ledger) { w.claim = l.claim(w.Size, w.Label) })
	container, end := w.await(wanted)
	if end != nil {
		return end
	}
	// This is not interrupted, lest a container start after it has been released.
	if err := container.Start(context.Background(), launch); err != nil {
		_ = w.release(container) // It has not run.
		return &End{fmt.Sprintf("the NodeManager at %s does not take its container: %v", container.Node, err), NotStarted}
	}
	for {
		select {
		case reason := <-w.claim.noticed:
			w.tell(Event{Notice: reason})
		case end := <-w.claim.ended:
			return explain(container, end)
		case <-wanted.Done():
			return w.stop(container)
		}
	}
}

func (w *worker) tell(event Event) { _ = w.stream.Send(event) } // If the driver is gone, the container is no longer wanted.

var givenBack = &End{Cause: "it was given back"}

// await returns a container, or why there is none.
func (w *worker) await(wanted context.Context) (none yarnapi.Container, _ *End) {
	var tooLate <-chan time.Time
	if w.Wait > 0 {
		tooLate = time.After(w.Wait)
	}
	for slow := time.After(SlowStart); ; {
		select {
		case container, ok := <-w.claim.granted:
			if !ok {
				return none, &End{"YARN refuses the request: " + Brief(w.claim.refusal.Error()), NoCapacity}
			}
			return container, nil
		case <-slow:
			w.tell(Event{Warning: fmt.Sprintf("A container of %v is pending, as the queue or the nodes have no room for it.", w.Size)})
		case <-tooLate:
			w.withdraw()
			return none, &End{fmt.Sprintf("YARN has had no room for a container of %v in %v", w.Size, w.Wait), NoCapacity}
		case <-wanted.Done():
			w.withdraw()
			return none, givenBack
		}
	}
}

func (w *worker) withdraw() {
	w.allocator.change(func(l *ledger) { l.withdraw(w.claim) })
	done := make(chan struct{})
	// This goes on if the ResourceManager is away, and may yet grant the container.
	go func() {
		defer close(done)
		if container, ok := <-w.claim.granted; ok {
			_ = w.release(container) // It has not run.
		}
	}()
	select {
	case <-done:
	case <-time.After(confirmationWait):
	}
}

// stop goes to the node first, because the ResourceManager counts a released container as ended while its process still runs.
func (w *worker) stop(container yarnapi.Container) *End {
	ctx, cancel := context.WithTimeout(context.Background(), confirmationWait)
	defer cancel()
	if container.Stop(ctx) == nil {
		w.allocator.hurry()
		select {
		case end := <-w.claim.ended:
			return explain(container, end)
		case <-ctx.Done():
		}
	}
	return w.release(container)
}

func (w *worker) release(container yarnapi.Container) *End {
	w.allocator.change(func(l *ledger) { l.release(container.ID) })
	select {
	case end := <-w.claim.ended:
		return explain(container, end)
	case <-time.After(confirmationWait):
		return givenBack
	}
}
