package appmaster

import (
	"maps"
	"slices"

	"github.com/virga/virga/internal/hadoop/yarnapi"
)

// claim is a wish for one container, and then that container. Its channels have room for all that they are sent.
type claim struct {
	ask yarnapi.Ask
	// granted gets the container, or is closed if there will be none. Refusal is set before that, if YARN has refused.
	granted chan yarnapi.Container
	refusal error
	noticed chan string
	ended   chan yarnapi.End

	isTold, isNoticed bool
	node              string
}

// ledger has what the application wants and holds, and which of that the ResourceManager has been told. It does no I/O.
type ledger struct {
	lastAsk int64
	waiting map[int64]*claim
	holding map[yarnapi.ContainerID]*claim
	// releases stay until their containers have ended. They are true once they have been told.
	releases map[yarnapi.ContainerID]bool
	tracking string
}

func newLedger() ledger {
	return ledger{waiting: map[int64]*claim{}, holding: map[yarnapi.ContainerID]*claim{}, releases: map[yarnapi.ContainerID]bool{}}
}

func (l *ledger) claim(size yarnapi.Resource, label string) *claim {
	l.lastAsk++
	c := &claim{
		ask:     yarnapi.Ask{ID: l.lastAsk, Size: size, Label: label},
		granted: make(chan yarnapi.Container, 1), noticed: make(chan string, 1), ended: make(chan yarnapi.End, 1),
	}
	l.waiting[c.ask.ID] = c
	return c
}

// withdraw takes back a claim, whose container may be on its way already.
func (l *ledger) withdraw(c *claim) { c.ask.IsWithdrawn, c.isTold = true, false }

func (l *ledger) release(id yarnapi.ContainerID) { l.releases[id] = false }

// heartbeat returns what has not been told.
func (l *ledger) heartbeat() yarnapi.Heartbeat {
	beat := yarnapi.Heartbeat{Tracking: l.tracking}
	for _, id := range slices.Sorted(maps.Keys(l.waiting)) {
		if c := l.waiting[id]; !c.isTold {
			beat.Asks, c.isTold = append(beat.Asks, c.ask), true
		}
	}
	for id, isTold := range l.releases {
		if !isTold {
			beat.Releases, l.releases[id] = append(beat.Releases, id), true
		}
	}
	return beat
}

// hear takes the answer to a heartbeat.
func (l *ledger) hear(beat yarnapi.Heartbeat, news yarnapi.News) {
	for _, container := range news.Granted {
		c := l.waiting[container.Ask]
		if c == nil {
			l.release(container.ID)
			continue
		}
		delete(l.waiting, container.Ask)
		l.holding[container.ID], c.node = c, container.Node
		c.granted <- container
	}
	for _, ask := range beat.Asks {
		if ask.IsWithdrawn {
			l.drop(ask.ID, nil)
		}
	}
	for _, end := range news.Ended {
		if c := l.holding[end.Container]; c != nil {
			c.ended <- end
		}
		delete(l.holding, end.Container)
		delete(l.releases, end.Container)
	}
	for id, c := range l.holding {
		if slices.Contains(news.Wanted, id) {
			c.notice("YARN wants its container back for another queue or application")
		} else if slices.Contains(news.Retiring, c.node) {
			c.notice("its node is being decommissioned")
		}
	}
}

func (c *claim) notice(reason string) {
	if !c.isNoticed {
		c.isNoticed = true
		c.noticed <- reason
	}
}

func (l *ledger) drop(ask int64, refusal error) {
	if c := l.waiting[ask]; c != nil {
		delete(l.waiting, ask)
		c.refusal = refusal
		close(c.granted)
	}
}

// refuse takes the refusal of a whole heartbeat, which does not say for which ask.
func (l *ledger) refuse(beat yarnapi.Heartbeat, refusal error) {
	for _, ask := range beat.Asks {
		l.drop(ask.ID, refusal)
	}
	for _, id := range beat.Releases {
		l.release(id)
	}
}

// retell is for a ResourceManager that has taken over. That learns from the nodes only which containers run.
func (l *ledger) retell() {
	for _, c := range l.waiting {
		c.isTold = false
	}
	for id := range l.releases {
		l.release(id)
	}
}
