package standalone

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/virga/virga/cluster"
)

// maxEndedDrivers is how many drivers that have ended are remembered, for their status.
const maxEndedDrivers = 1000

// state is all that a master knows. It has no clock, goroutine or I/O: its methods
// take what has happened, and settle returns what must be sent.
//
// A broken connection ends nothing at once, as the fault may be the master's own.
// A process that lacks its daemon or its application has a grace period to get it back.
type state struct {
	grace   time.Duration
	daemons []*daemonRecord
	records []*record // oldest first
	byID    map[string]*record
	effects effects
}

type daemonRecord struct {
	host
	free cluster.Type
}

type record struct {
	claim
	program  *program // nil once it has ended, or if an earlier master started it and it is not supervised
	status   cluster.Status
	daemon   *daemonRecord // nil unless it is running
	held     bool          // by an application; a driver needs none
	stopping bool
	deadline time.Time // when its grace ends, or zero
}

// effects are orders for daemons, by their IDs, and news for the applications that hold claims.
type effects struct {
	orders map[string][]order
	news   []cluster.Status
}

func newState(grace time.Duration) *state {
	return &state{grace: grace, byID: map[string]*record{}, effects: effects{orders: map[string][]order{}}}
}

// join adds a daemon, and adopts the processes that it has.
func (s *state) join(h host, processes []outcome) {
	s.leave(h.ID)
	d := &daemonRecord{h, h.Type}
	s.daemons = append(s.daemons, d)
	for _, p := range processes {
		r := s.recordOf(p.Claim)
		if r.Supervised && r.program != nil && !r.stopping && p.Status.State == cluster.Killed {
			continue // Only a second copy of it was stopped there.
		}
		if r.daemon != nil || r.Supervised && r.status.State == cluster.Finished { // A master that had not heard of this one has started another.
			s.order(d, order{Stop: r.ID})
			continue
		}
		s.seat(r, d)
		if r.program == nil {
			r.program = p.Program
		}
		if r.status.Cause = p.Status.Cause; p.Status.State.Ended() {
			s.set(r, p.Status.State, p.Status.Cause)
		} else if r.stopping {
			s.order(d, order{Stop: r.ID})
		}
	}
}

// leave removes a daemon whose connection has broken.
func (s *state) leave(id string) {
	s.daemons = slices.DeleteFunc(s.daemons, func(d *daemonRecord) bool { return d.ID == id })
	for _, r := range s.records {
		if r.daemon != nil && r.daemon.ID == id {
			s.set(r, cluster.Unknown, "its daemon is out of touch")
		}
	}
}

// ended takes a daemon's word that a process is gone, or that it will run again.
func (s *state) ended(daemon string, p outcome) {
	if r := s.byID[p.Claim.ID]; r != nil && r.daemon != nil && r.daemon.ID == daemon {
		s.set(r, p.Status.State, p.Status.Cause)
	}
}

// add queues a process, unless it is known or, having been resumed, must be running somewhere.
func (s *state) add(l launch, resumed bool) {
	r := s.recordOf(l.Claim)
	r.held = !r.Driver
	switch {
	case r.status.State != "":
		s.effects.news = append(s.effects.news, r.status)
	case resumed:
		s.set(r, cluster.Unknown, "its daemon is out of touch")
	default:
		r.program, r.status.State = &l.Program, cluster.Queued
	}
}

// abandon notes that a worker's application has gone, perhaps only for a while.
func (s *state) abandon(id string) {
	if r := s.byID[id]; r != nil {
		if r.held = false; r.status.State == cluster.Queued {
			s.stop(id)
		}
	}
}

// stop ends a process.
func (s *state) stop(id string) {
	r := s.byID[id]
	if r == nil {
		return
	}
	r.stopping = true
	switch {
	case r.status.State == cluster.Queued:
		s.set(r, cluster.Killed, "it was stopped before it started")
	case r.status.State == cluster.Running:
		s.order(r.daemon, order{Stop: id})
	case r.status.State == cluster.Unknown && !r.Driver:
		s.set(r, cluster.Lost, r.status.Cause)
	}
}

// tick gives up the processes whose grace has run out.
func (s *state) tick(now time.Time) {
	for _, r := range s.records {
		orphan := r.status.State == cluster.Running && !r.Driver && !r.held && !r.stopping
		switch {
		case !orphan && r.status.State != cluster.Unknown:
			r.deadline = time.Time{}
		case r.deadline.IsZero():
			r.deadline = now.Add(s.grace)
		case now.Before(r.deadline):
		case orphan:
			s.stop(r.ID)
		case r.Supervised && !r.stopping && r.program != nil:
			s.set(r, cluster.Queued, "its daemon is lost, and it waits for another")
		default:
			s.set(r, cluster.Lost, fmt.Sprintf("its daemon has been out of touch for %v", s.grace))
		}
	}
}

// settle starts what fits, in order of arrival, forgets what nobody will ask for, and returns what must be sent.
func (s *state) settle() effects {
	endedDrivers := 0
	for _, r := range s.records {
		if r.status.State == cluster.Queued {
			s.place(r)
		} else if r.Driver && r.status.State.Ended() {
			endedDrivers++
		}
	}
	s.records = slices.DeleteFunc(s.records, func(r *record) bool {
		if !r.status.State.Ended() || r.held || r.Driver && endedDrivers <= maxEndedDrivers {
			return false
		}
		if r.Driver {
			endedDrivers--
		}
		delete(s.byID, r.ID)
		return true
	})
	done := s.effects
	s.effects = effects{orders: map[string][]order{}}
	return done
}

// place starts a process on the host that it prefers, or else on the one with the most free cores.
func (s *state) place(r *record) {
	var best *daemonRecord
	for _, d := range s.daemons {
		fits := d.Platform == r.Platform && (r.Type.Name == "" || r.Type.Name == d.Type.Name) &&
			r.Type.Cores <= d.free.Cores && r.Type.Memory <= d.free.Memory
		if fits && (best == nil || d.ID == r.Prefer || best.ID != r.Prefer && d.free.Cores > best.free.Cores) {
			best = d
		}
	}
	if best != nil {
		s.seat(r, best)
		s.order(best, order{Start: &launch{r.claim, *r.program}})
	} else if r.status.Cause == "" {
		s.set(r, cluster.Queued, "no daemon has "+describe(r.Type.Cores, r.Type.Memory)+" free")
	}
}

// rooms returns the hosts as the application with a given driver, if any, can use them.
func (s *state) rooms(driver string) []room {
	rooms := make([]room, len(s.daemons))
	for i, d := range s.daemons {
		rooms[i] = room{d.host, d.free}
		if r := s.byID[driver]; r != nil && r.daemon == d {
			rooms[i].Host.Type.Memory -= r.Type.Memory
		}
	}
	return rooms
}

// needed returns the files that a daemon may yet ask for.
func (s *state) needed() map[digest]bool {
	digests := map[digest]bool{}
	for _, r := range s.records {
		if r.program != nil {
			digests[r.program.Binary.Digest] = true
			for _, f := range r.program.Files {
				digests[f.Digest] = true
			}
		}
	}
	return digests
}

func (s *state) recordOf(c claim) *record {
	if s.byID[c.ID] == nil {
		s.byID[c.ID] = &record{claim: c, status: cluster.Status{ID: c.ID, Name: c.Name}}
		s.records = append(s.records, s.byID[c.ID])
	}
	return s.byID[c.ID]
}

func (s *state) seat(r *record, d *daemonRecord) {
	r.daemon, r.status.Host = d, d.Address
	d.free.Cores -= r.Type.Cores
	d.free.Memory -= r.Type.Memory
	if r.Driver {
		r.status.Output = path.Join(d.DriversDir, r.ID, "{stdout,stderr}")
	}
	s.set(r, cluster.Running, "")
}

func (s *state) set(r *record, to cluster.State, cause string) {
	if d := r.daemon; d != nil && to != cluster.Running {
		d.free.Cores += r.Type.Cores
		d.free.Memory += r.Type.Memory
		r.daemon = nil
	}
	if to.Ended() {
		r.program = nil
	}
	r.status.State, r.status.Cause, r.deadline = to, cause, time.Time{}
	s.effects.news = append(s.effects.news, r.status)
}

func (s *state) order(d *daemonRecord, o order) {
	s.effects.orders[d.ID] = append(s.effects.orders[d.ID], o)
}
