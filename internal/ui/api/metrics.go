package api

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"runtime"
	"runtime/metrics"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/virga/virga/internal/cluster/standalone"
	"github.com/virga/virga/internal/ui/model"
)

// Metrics is a page in Prometheus's text format. The samples of one metric must be added together.
type Metrics struct {
	text bytes.Buffer
	last string
}

// AddMetrics adds /metrics, with those of the process and those that collect adds.
func AddMetrics(mux *http.ServeMux, collect func(context.Context, *Metrics) error) {
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		var m Metrics
		if err := collect(r.Context(), &m); err != nil {
			answer(w, nil, err)
			return
		}
		m.ofProcess()
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		_, _ = m.text.WriteTo(w)
	})
}

// Gauge adds a sample of a value that goes up and down. Labels are names and values in turn.
func (m *Metrics) Gauge(name, help string, value float64, labels ...string) {
	m.add("gauge", name, help, value, labels)
}

func (m *Metrics) counter(name, help string, value float64, labels ...string) {
	m.add("counter", name, help, value, labels)
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func (m *Metrics) add(kind, name, help string, value float64, labels []string) {
	if name != m.last {
		fmt.Fprintf(&m.text, "# HELP %s %s\n# TYPE %[1]s %[3]s\n", name, help, kind)
	}
	var pairs []string
	for i := 0; i < len(labels); i += 2 {
		pairs = append(pairs, labels[i]+`="`+labelEscaper.Replace(strings.ToValidUTF8(labels[i+1], "\uFFFD"))+`"`)
	}
	if m.last = name; pairs != nil {
		name += "{" + strings.Join(pairs, ",") + "}"
	}
	fmt.Fprintln(&m.text, name, strconv.FormatFloat(value, 'g', -1, 64))
}

func (m *Metrics) ofProcess() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	m.Gauge("go_goroutines", "Goroutines that exist.", float64(runtime.NumGoroutine()))
	m.Gauge("go_memstats_heap_alloc_bytes", "Bytes of objects on Go's heap.", float64(heap[0].Value.Uint64()))
	var usage syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &usage) == nil {
		m.counter("process_cpu_seconds_total", "CPU time of this process.", time.Duration(usage.Utime.Nano()+usage.Stime.Nano()).Seconds())
	}
}

// OfApplication adds those of an application.
func (m *Metrics) OfApplication(a *model.Application) {
	m.Gauge("virga_application_info", "The application's ID and name.", 1, "id", a.ID, "name", a.Name())
	endings := []model.Status{model.Succeeded, model.Failed, model.Cancelled}
	m.Gauge("virga_jobs_running", "Jobs that run.", float64(a.JobCounts[model.Running]))
	for _, status := range endings {
		m.counter("virga_jobs_total", "Jobs that have ended.", float64(a.JobCounts[status]), "status", status.String())
	}
	m.Gauge("virga_tasks_running", "Attempts that run.", float64(a.TaskCounts[model.Running]))
	for _, status := range endings {
		m.counter("virga_tasks_total", "Attempts that have ended.", float64(a.TaskCounts[status]), "status", status.String())
	}
	m.counter("virga_task_seconds_total", "Time of the attempts that have ended.", a.Totals.Time.Seconds())
	m.counter("virga_read_bytes_total", "Bytes that attempts have read from other tasks.", float64(a.Totals.Read))
	m.counter("virga_written_bytes_total", "Bytes that attempts have written for other tasks.", float64(a.Totals.Written))
	m.counter("virga_spilled_bytes_total", "Bytes that attempts have spilled.", float64(a.Totals.Spilled))
	m.counter("virga_worker_idle_seconds_total", "Time for which workers were ready and had no task.", a.Idleness.Idle)
	m.Gauge("virga_cost", "What the instances have cost, in the catalog's currency.", a.Cost())
	states := map[string]float64{}
	for _, w := range a.Workers {
		states[w.State()]++
	}
	for _, state := range []string{"booting", "busy", "idle"} {
		m.Gauge("virga_workers", "Workers that the application has.", states[state], "state", state)
	}
	for _, w := range a.Processes() {
		if id := executorID(a, w.ID); w.Left == model.Never {
			const name, help = "virga_memory_bytes", "A process's memory budget, by its use."
			m.Gauge(name, help, float64(w.Usage.Execution), "worker", id, "use", "execution")
			m.Gauge(name, help, float64(w.Usage.Storage), "worker", id, "use", "storage")
			m.Gauge(name, help, float64(max(w.Usage.Limit-w.Usage.Execution-w.Usage.Storage, 0)), "worker", id, "use", "free")
		}
	}
}

// OfCluster adds those of a standalone master.
func (m *Metrics) OfCluster(o standalone.Overview) {
	var cores, freeCores, memory, freeMemory, waiting float64
	for _, h := range o.Hosts {
		cores, freeCores = cores+float64(h.Offered.Cores), freeCores+float64(h.Free.Cores)
		memory, freeMemory = memory+float64(h.Offered.Memory), freeMemory+float64(h.Free.Memory)
	}
	for _, a := range o.Applications {
		waiting += float64(a.Waiting)
	}
	m.Gauge("virga_cluster_standby", "1 if this master is on standby, and 0 if it is active.", map[bool]float64{true: 1}[o.IsStandby])
	m.Gauge("virga_cluster_hosts", "Daemons that are in touch.", float64(len(o.Hosts)))
	m.Gauge("virga_cluster_applications", "Applications that have or want workers.", float64(len(o.Applications)))
	m.Gauge("virga_cluster_waiting_workers", "Workers that applications wait for.", waiting)
	m.Gauge("virga_cluster_cores", "The daemons' cores.", cores-freeCores, "use", "taken")
	m.Gauge("virga_cluster_cores", "The daemons' cores.", freeCores, "use", "free")
	m.Gauge("virga_cluster_memory_bytes", "The daemons' memory.", memory-freeMemory, "use", "taken")
	m.Gauge("virga_cluster_memory_bytes", "The daemons' memory.", freeMemory, "use", "free")
}
