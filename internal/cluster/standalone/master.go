package standalone

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/rpc"
)

// errStandby is the one refusal after which a caller tries again.
const errStandby = rpc.Refusal("it is on standby")

// MasterConfig says how to run a master.
type MasterConfig struct {
	Host string
	Port int
	// Timeout is how long a daemon or an application may be silent.
	Timeout time.Duration
	// Conf has the credentials and the settings of an election, if any.
	Conf conf.Values
	Log  *slog.Logger
}

// Master shares its daemons' cores and memory among applications, or stands by for one that does.
type Master struct {
	URL string

	config  MasterConfig
	started time.Time
	server  *rpc.Server
	stop    context.CancelFunc
	busy    sync.WaitGroup
	files   fileStore

	mu      sync.Mutex
	reign   *reign        // nil on standby
	changed chan struct{} // is closed when that changes
}

// StartMaster starts to listen.
func StartMaster(config MasterConfig) (*Master, error) {
	stand, err := campaignOf(config.Conf)
	if err != nil {
		return nil, err
	}
	return startMaster(config, stand)
}

func startMaster(config MasterConfig, stand campaign) (*Master, error) {
	id, err := identify(config.Conf, config.Host)
	if err != nil {
		return nil, err
	}
	m := &Master{config: config, started: time.Now(), files: fileStore{files: map[digest]*storedFile{}}, changed: make(chan struct{})}
	if stand == nil {
		m.reign = newReign(&m.config, mandate{holds: func() bool { return true }})
	}
	m.server, err = rpc.Listen(net.JoinHostPort(config.Host, strconv.Itoa(config.Port)), id.Credentials, config.Timeout,
		handle(standingMethod, m.serveStanding), handle(uploadMethod, m.files.serveUpload), handle(downloadMethod, m.files.serveDownload),
		whileActive(m, joinMethod, (*reign).serveDaemon), whileActive(m, holdMethod, (*reign).serveHolder), whileActive(m, surveyMethod, (*reign).serveSurvey),
		whileActive(m, submitMethod, (*reign).serveSubmit), whileActive(m, statusMethod, (*reign).serveStatus))
	if err != nil {
		return nil, err
	}
	_, port, _ := net.SplitHostPort(m.server.Address)
	m.URL = scheme + "://" + net.JoinHostPort(config.Host, port)
	config.Log.Info("listening", "url", m.URL, "credentials", id.source)
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	m.busy.Go(func() { m.keepTime(ctx) })
	if stand != nil {
		m.busy.Go(func() { m.takeTurns(ctx, stand) })
	}
	return m, nil
}

// Close stops the master, and lets another be elected at once. What runs on its daemons goes on.
func (m *Master) Close() {
	m.server.Close()
	m.stop()
	m.busy.Wait()
	m.files.sweep(func(*storedFile) bool { return true })
}

// takeTurns starts each reign with no state, as another master may have ruled meanwhile.
func (m *Master) takeTurns(ctx context.Context, stand campaign) {
	m.config.Log.Info("standing by")
	for told := ""; ; sleep(ctx, redialInterval) {
		err := stand(ctx, m.URL, func(ctx context.Context, granted mandate) {
			m.config.Log.Info("elected", "term", granted.term.Number)
			m.setReign(newReign(&m.config, granted))
			<-ctx.Done()
			m.setReign(nil)
			told = ""
		})
		if ctx.Err() != nil {
			return
		}
		if err.Error() != told {
			told = err.Error()
			m.config.Log.Warn("standing by", "cause", err)
		}
	}
}

func (m *Master) setReign(r *reign) {
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.changed)
	m.reign, m.changed = r, make(chan struct{})
}

// current returns nil on standby.
func (m *Master) current() (_ *reign, changed <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.reign, m.changed
}

// whileActive serves a method from the current reign.
func whileActive[T, Reply any](m *Master, method rpc.Method[opening[T], Reply], serve func(*reign, T, *rpc.Stream[Reply, opening[T]]) error) rpc.Handler {
	return handle(method, func(first T, stream *rpc.Stream[Reply, opening[T]]) error {
		if r, _ := m.current(); r != nil {
			return serve(r, first, stream)
		}
		return errStandby
	})
}

func (m *Master) serveStanding(_ struct{}, stream *rpc.Stream[standing, opening[struct{}]]) error {
	for {
		var s standing
		r, changed := m.current()
		if r != nil {
			s = standing{IsActive: true, Term: r.term}
		}
		if err := stream.Send(s); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-stream.Context().Done():
			return nil
		}
	}
}

func (m *Master) keepTime(ctx context.Context) {
	sweep := func(needed map[digest]bool) {
		m.files.sweep(func(f *storedFile) bool { return f.pins == 0 && !needed[f.digest] })
	}
	for sleep(ctx, heartbeatInterval) {
		if r, _ := m.current(); r == nil {
			sweep(nil)
		} else {
			r.update(func() {
				r.state.tick(time.Now())
				sweep(r.state.needed())
			})
		}
	}
}

// newID returns a name that sorts by time, and that no other process makes.
func newID(kind string) string {
	return kind + "-" + time.Now().UTC().Format("20060102150405") + "-" + strings.ToLower(rand.Text()[:8])
}

// sleep reports whether a time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
