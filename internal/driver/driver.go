// Package driver runs job graphs on a cluster. The scheduler decides, and the driver carries its decisions out.
package driver

import (
	"context"
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/block"
	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/driver/eventlog"
	"github.com/virga/virga/internal/driver/history"
	"github.com/virga/virga/internal/driver/provision"
	"github.com/virga/virga/internal/driver/scheduler"
	"github.com/virga/virga/internal/job"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/worker"

	// Every program has these masters.
	"github.com/virga/virga/internal/cluster/catalog"
	_ "github.com/virga/virga/internal/cluster/local"
	_ "github.com/virga/virga/internal/cluster/standalone"
)

const (
	// defaultMemoryShare leaves the rest of the machine to its page cache and to other programs.
	defaultMemoryShare = 0.75
	tickInterval       = 100 * time.Millisecond
)

var errClosed = errors.New("the session is closed")

// TaskError is the error of a job whose task has failed too often.
type TaskError = scheduler.TaskError

// Driver runs any number of jobs at once. It is safe for concurrent use.
type Driver struct {
	id        string
	conf      conf.Values
	warn      func(message string)
	resources *worker.Resources
	files     map[string]block.ID
	manager   cluster.Manager
	// capacity is the most that an application may have whose allocation is not static.
	allocation scheduler.Allocation
	capacity   cluster.Offer
	market     *provision.Market // nil unless instances have prices
	history    history.History
	began      time.Time
	ctx        context.Context // of the instances
	stop       context.CancelFunc
	busy       sync.WaitGroup
	close      func() error

	journal   journal
	log       *eventlog.Writer
	isWatched bool

	mu        sync.Mutex
	closed    bool
	scheduler *scheduler.Scheduler
	port      *port
	pool      pool
	jobs      map[scheduler.JobID]*submission
	lastJob   scheduler.JobID
	// stored has the sets that have blocks in the shared store.
	stored    map[block.Set]bool
	hasStored bool
	// These were recorded last.
	usage       block.Usage
	stepEntries []eventlog.Entry
}

// ServeIfWorker never returns in a worker. A program that forgot to divert its workers would otherwise start a cluster in each.
func ServeIfWorker() { worker.ServeIfAsked() }

// Start opens the cluster that spark.master names, and waits a while for its workers.
func Start(ctx context.Context, values conf.Values, warn func(message string), listeners ...Listener) (*Driver, error) {
	ServeIfWorker()
	d := &Driver{conf: conf.Values{}, began: time.Now(), jobs: map[scheduler.JobID]*submission{}, pool: newPool(), stored: map[block.Set]bool{}}
	maps.Copy(d.conf, values)
	d.id, d.journal.warn = eventlog.NewID(d.began), warn
	d.warn = func(message string) {
		d.record(eventlog.Printed{Instance: job.Driver, Text: eventlog.Excerpt(message, eventlog.MaxTextBytes) + "\n"})
		warn(message)
	}
	d.ctx, d.stop = context.WithCancel(context.WithoutCancel(ctx))
	d.close = sync.OnceValue(d.shutDown)
	if err := d.open(ctx, listeners); err != nil {
		d.RecordFailure(err)
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Driver) open(ctx context.Context, listeners []Listener) (err error) {
	if err := d.conf.Check(); err != nil {
		return err
	}
	if beat, limit := conf.HeartbeatInterval.In(d.conf), conf.NetworkTimeout.In(d.conf); beat <= 0 || 2*beat > limit {
		return conf.InvalidValue.New("%s (%v) must be above 0, and at most half of %s (%v).", conf.HeartbeatInterval.Name, beat, conf.NetworkTimeout.Name, limit)
	}
	bytes := conf.DriverMemory.In(d.conf)
	if bytes == 0 {
		available, err := memory.Available()
		if err != nil {
			return err
		}
		bytes = int64(defaultMemoryShare * float64(available))
	}
	d.resources = worker.NewResources(d.conf, bytes)
	d.resources.Network.AddLocal(job.Driver)
	if d.files, err = d.resources.ShareFiles(); err != nil {
		return err
	}
	if d.resources.Network.Shared, err = sharedStore(d.conf); err != nil {
		return err
	}
	executable, err := os.Executable()
	if err != nil {
		return err
	}
	app := cluster.Application{
		Name: conf.AppName.In(d.conf), Master: conf.Master.In(d.conf), Conf: d.conf,
		Executable: executable, Ticket: d.ticket, Embed: d.embed, Notice: d.notice, Warn: d.warn,
	}
	if path := conf.Catalog.In(d.conf); path != "" {
		if app.Catalog, err = catalog.Load(path); err != nil {
			return err
		}
	}
	manager, err := cluster.Open(ctx, app)
	if err != nil {
		return err
	}
	d.manager = manager
	config := policy(d.conf)
	static, err := d.allocate(ctx, &config)
	if err != nil {
		return err
	}
	d.scheduler, d.allocation, d.market = scheduler.New(config), config.Allocation, config.Market
	if err := d.openJournal(ctx, config, listeners); err != nil {
		return err
	}
	d.busy.Go(d.keepTime)
	return d.fillPool(ctx, static)
}

func policy(values conf.Values) scheduler.Config {
	c := scheduler.Config{
		FirstComeFirstServed: conf.SchedulerMode.In(values) == "FIFO", MaxFailures: conf.MaxFailures.In(values),
		LocalityWait: conf.LocalityWait.In(values), SilenceLimit: conf.NetworkTimeout.In(values), MaxResultBytes: conf.MaxResultSize.In(values),
	}
	if conf.Exclusion.In(values) {
		c.ExclusionTime = conf.ExclusionTimeout.In(values)
	}
	if conf.Speculation.In(values) {
		c.Speculation = &scheduler.Speculation{
			Quantile: conf.SpeculationQuantile.In(values), Multiplier: conf.SpeculationMultiplier.In(values), MinRuntime: conf.SpeculationMinRuntime.In(values),
		}
	}
	return c
}

func (d *Driver) keepTime() {
	ticker := time.NewTicker(tickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-d.ctx.Done():
			return
		case <-ticker.C:
			d.tell(scheduler.Tick{})
		}
	}
}

// Release forgets a kept vertex, a cached set or a set in the driver's store, once no job uses it.
func (d *Driver) Release(set block.Set) { d.tell(scheduler.Released{Set: set}) }

// Blocks returns the driver's own store, which tasks read with FromDriver.
func (d *Driver) Blocks() *block.Store { return d.resources.Blocks }

// ReadBlock reads a block of frames from the driver's own store.
func (d *Driver) ReadBlock(id block.ID) block.Frames {
	return d.resources.Network.Read(d.ctx, []job.Holder{{Block: id, Instance: job.Driver}}, block.All)
}

// Budget returns the memory of the driver's process.
func (d *Driver) Budget() *memory.Budget { return d.resources.Budget }

// GovernProcess holds the whole process to the driver's memory. It is for a main program that does nothing else.
func (d *Driver) GovernProcess() { d.resources.GovernProcess() }

// RecordFailure is for the program's error, which may be nil, just before Close. Some clusters keep a record of it.
func (d *Driver) RecordFailure(cause error) {
	if recorder, ok := d.manager.(cluster.Recorder); ok && cause != nil {
		recorder.RecordFailure(cause)
	}
}

// Close fails the jobs that run, and returns when the workers are gone.
func (d *Driver) Close() error { return d.close() }

func (d *Driver) shutDown() (err error) {
	d.mu.Lock()
	d.closed = true
	running := slices.Collect(maps.Values(d.jobs))
	d.mu.Unlock()
	for _, s := range running {
		d.tell(scheduler.JobCancelled{Job: s.id, Err: errClosed})
	}
	for _, s := range running {
		<-s.ctx.Done()
	}
	d.mu.Lock()
	d.record(eventlog.Closing{})
	d.stop()
	d.mu.Unlock()
	d.busy.Wait()
	if d.manager != nil {
		err = d.manager.Close()
	}
	d.clearStore()
	err = errors.Join(err, d.settle(), d.closeJournal())
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.port != nil {
		d.port.server.Close()
	}
	if d.resources != nil {
		d.Blocks().Close()
		d.Budget().Trim()
	}
	return err
}
