package page

import (
	"net/http"
	"slices"
	"strings"
	"time"

	g "maragu.dev/gomponents"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/standalone"
	"github.com/virga/virga/internal/ui/draw"
	"github.com/virga/virga/internal/ui/show"
)

var driverClass = map[cluster.State]string{
	cluster.Queued: "pending", cluster.Running: "running", cluster.Unknown: "unfinished", cluster.Finished: "succeeded",
	cluster.Failed: "failed", cluster.Killed: "cancelled", cluster.Lost: "failed",
}

// AddMaster adds the page of a standalone master.
func AddMaster(mux *http.ServeMux, overview func() standalone.Overview) {
	addStatic(mux)
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		o := overview()
		respond(w, document("Cluster", true, span("application", o.URL), master(r, o)), nil)
	})
}

func master(r *http.Request, o standalone.Overview) g.Node {
	if o.IsStandby {
		return heading("On standby", span("aside", "It takes over if it is elected."))
	}
	var offered, free cluster.Type
	hosts := newTable("*Host", "Type", "Platform", "Cores taken", "Memory taken")
	for _, host := range o.Hosts {
		offered.Cores, offered.Memory = offered.Cores+host.Offered.Cores, offered.Memory+host.Offered.Memory
		free.Cores, free.Memory = free.Cores+host.Free.Cores, free.Memory+host.Free.Memory
		hosts.add(oneLine(host.Address), host.Offered.Name, host.Platform,
			taken(int64(host.Offered.Cores), int64(host.Free.Cores), show.Count[int64]), taken(host.Offered.Memory, host.Free.Memory, show.Bytes))
	}
	applications := newTable("*Application", "ID", "#Workers", "#Cores", "#Memory", "Waits for")
	for _, a := range slices.Backward(o.Applications) {
		waits := none()
		if a.Waiting > 0 {
			waits = g.Text(strings.TrimSuffix(show.Plural(a.Waiting, "worker")+": "+a.Cause, ": "))
		}
		applications.add(oneLine(a.Name), span("id", a.ID), unlessZero(a.Running, show.Count), unlessZero(a.Cores, show.Count), size(a.Memory), waits)
	}
	slices.Reverse(o.Drivers)
	shown, pager := paged(r, o.Drivers, rowsOnAPage)
	drivers := newTable("Driver", "ID", "*State", "Host")
	for _, d := range shown {
		drivers.add(show.Short(d.Name, 60), span("id", d.ID), span("beside", pill(driverClass[d.State], strings.ToLower(string(d.State))), oneLine(d.Cause)), d.Host)
	}
	return g.Group{
		heading("Cluster", span("aside", "Up for ", show.Duration(time.Since(o.Started).Round(time.Second)))),
		tiles(
			tile("Workers", show.Count(len(o.Hosts)), "machines that are in touch"),
			tile("Cores", show.Count(offered.Cores), show.Count(free.Cores), " free"),
			tile("Memory", show.Bytes(offered.Memory), show.Bytes(free.Memory), " free"),
			tile("Applications", show.Count(len(o.Applications)), "that have or want workers"),
		),
		section("Workers", nil, hosts.or("No worker has joined. Start one with: virga worker "+o.URL)),
		section("Applications", nil, applications.or("No application runs.")),
		g.If(len(shown) > 0, section("Drivers on the cluster", pager, drivers.or(""))),
	}
}

func taken(offered, free int64, write func(int64) string) g.Node {
	return gauge(write(offered-free)+" of "+write(offered), draw.Part{Class: "running", Share: float64(offered-free) / float64(max(offered, 1))})
}
