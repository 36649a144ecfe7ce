package standalone

import (
	"slices"
	"strings"
	"time"

	"github.com/virga/virga/cluster"
)

// Overview is a cluster as its master's page shows it. It holds no secret.
type Overview struct {
	URL     string
	Started time.Time
	// IsStandby says that another master, or none, has the cluster.
	IsStandby bool
	Hosts     []Host
	// Applications are those that have or want workers, and Drivers those that were submitted to the cluster. The oldest come first.
	Applications []Application
	Drivers      []cluster.Status
}

// Host is a daemon's machine.
type Host struct {
	Address, Platform string
	Offered, Free     cluster.Type
}

// Application is one that has or wants workers. Its cores and memory are those of the running ones.
type Application struct {
	ID, Name                string
	Running, Waiting, Cores int
	Memory                  int64
	// Cause says why some wait.
	Cause string
}

// Overview returns the cluster as it is now.
func (m *Master) Overview() Overview {
	active, _ := m.current()
	o := Overview{URL: m.URL, Started: m.started, IsStandby: active == nil}
	if o.IsStandby {
		return o
	}
	active.mu.Lock()
	defer active.mu.Unlock()
	for _, d := range active.state.daemons {
		o.Hosts = append(o.Hosts, Host{d.Address, d.Platform, d.Type, d.free})
	}
	for _, r := range active.state.records {
		if r.Driver {
			o.Drivers = append(o.Drivers, r.status)
		} else if !r.status.State.Ended() {
			o.addWorker(r)
		}
	}
	return o
}

func (o *Overview) addWorker(r *record) {
	id := r.ID[:max(strings.LastIndex(r.ID, "-"), 0)] // The rest is the number of its instance.
	i := slices.IndexFunc(o.Applications, func(a Application) bool { return a.ID == id })
	if i < 0 {
		i, o.Applications = len(o.Applications), append(o.Applications, Application{ID: id, Name: r.Name})
	}
	if a := &o.Applications[i]; r.status.State == cluster.Running {
		a.Running, a.Cores, a.Memory = a.Running+1, a.Cores+r.Type.Cores, a.Memory+r.Type.Memory
	} else {
		a.Waiting, a.Cause = a.Waiting+1, r.status.Cause
	}
}
