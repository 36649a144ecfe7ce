package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/virga/virga/internal/cluster/zookeeper"
	"github.com/virga/virga/internal/conf"
)

const byZooKeeper = "ZOOKEEPER"

// The settings of masters that stand by for each other.
var (
	recoveryMode    = conf.Declare("spark.deploy.recoveryMode", "NONE", conf.Choice("NONE", byZooKeeper))
	zooKeeperURL    = conf.Declare("spark.deploy.zookeeper.url", zookeeper.Address{}, zookeeper.ParseAddress)
	zooKeeperFolder = conf.Declare("spark.deploy.zookeeper.dir", "/spark", conf.Text)
	sessionTimeout  = conf.Declare("virga.zookeeper.sessionTimeout", 10*time.Second, func(text string) (time.Duration, error) {
		d, err := conf.Duration(text)
		if err == nil && (d < MinTimeout || d > time.Hour) {
			err = fmt.Errorf("it must be from %v to 1h", MinTimeout)
		}
		return d, err
	})
)

// term numbers the reigns of elected masters. That of a master which needs no election is zero.
type term struct {
	// Era is when the election's folder was made, as Number starts afresh in an ensemble that has been wiped.
	Era, Number int64
}

func (t term) isBefore(other term) bool {
	return cmp.Or(cmp.Compare(t.Era, other.Era), cmp.Compare(t.Number, other.Number)) < 0
}

// mandate lets a master act.
type mandate struct {
	term term
	// holds reads the clock, so it is false as soon as a master that was frozen thaws.
	holds func() bool
}

// campaign waits for a master's turn, and calls rule with a context that ends with it. It returns why it has, or why there is none.
type campaign func(ctx context.Context, name string, rule func(context.Context, mandate)) error

// campaignOf returns nil for a master that is alone. It fails if ZooKeeper cannot be reached now.
func campaignOf(values conf.Values) (campaign, error) {
	address := zooKeeperURL.In(values)
	switch isElected := recoveryMode.In(values) == byZooKeeper; {
	case isElected != (address.Servers != nil):
		return nil, fmt.Errorf("standby masters need both %s=%s and %s", recoveryMode.Name, byZooKeeper, zooKeeperURL.Name)
	case !isElected:
		return nil, nil
	}
	// Spark's own masters may have the same folder, and must not take these for theirs.
	e := election{address.Servers, path.Join(address.Folder, zooKeeperFolder.In(values), "virga_election"), sessionTimeout.In(values)}
	session, err := e.connect(context.Background())
	if err != nil {
		return nil, err
	}
	session.Close()
	return e.campaign, nil
}

// election is a queue of ephemeral nodes in a folder. The master that has the first is active.
type election struct {
	servers []string
	folder  string
	timeout time.Duration
}

// connect makes the folder too.
func (e election) connect(ctx context.Context) (*zookeeper.Session, error) {
	session, err := zookeeper.Connect(ctx, e.servers, e.timeout)
	if err != nil {
		return nil, err
	}
	folder := ""
	for name := range strings.SplitSeq(e.folder[1:], "/") {
		folder += "/" + name
		exists, _, err := session.Exists(folder)
		if err == nil && !exists {
			_, err = session.Create(folder, nil, zk.FlagPersistent, zk.WorldACL(zk.PermAll))
		}
		if err != nil && !errors.Is(err, zk.ErrNodeExists) {
			session.Close()
			return nil, fmt.Errorf("cannot make the folder %s in ZooKeeper: %w", folder, err)
		}
	}
	return session, nil
}

// campaign has a session of its own, whose end removes its node, even one whose creation was never answered.
func (e election) campaign(ctx context.Context, name string, rule func(context.Context, mandate)) error {
	session, err := e.connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	defer context.AfterFunc(ctx, session.Close)()
	node, err := session.Create(e.folder+"/master-", []byte(name), zk.FlagEphemeralSequential, zk.WorldACL(zk.PermAll))
	if err != nil {
		return err
	}
	folder, err := e.awaitTurn(session, path.Base(node))
	if err != nil {
		return err
	}
	l := &lease{session: session, node: node, name: name, began: time.Now()}
	own, err := l.renew()
	if err != nil {
		return err
	}
	ctx, depose := context.WithCancelCause(ctx)
	defer depose(nil)
	go l.keep(ctx, depose)
	rule(ctx, mandate{term{folder.Ctime, own.Czxid}, func() bool {
		if l.left() <= 0 {
			depose(errLapsed) // A late renewal must not revive a reign that has missed news.
		}
		return ctx.Err() == nil
	}})
	return context.Cause(ctx)
}

var (
	errLostPlace = errors.New("its node in ZooKeeper is gone")
	errLapsed    = errors.New("ZooKeeper has not confirmed its turn in time")
)

func (e election) awaitTurn(session *zookeeper.Session, own string) (folder *zk.Stat, _ error) {
	for {
		names, folder, changed, err := session.ChildrenW(e.folder)
		switch {
		case err != nil:
			return nil, err
		case !slices.Contains(names, own):
			return nil, errLostPlace
		case !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "master-") && name < own }):
			return folder, nil
		}
		if err := awaitChange(session, changed); err != nil {
			return nil, err
		}
	}
}

// awaitChange does not trust a watch alone: an ensemble that has been wiped turns the client away for ever, and never ends its session.
func awaitChange(session *zookeeper.Session, changed <-chan zk.Event) error {
	for {
		select {
		case <-changed:
			return nil
		case <-time.After(session.Timeout):
			if _, _, err := session.Exists("/"); err != nil {
				return err
			}
		}
	}
}

// lease is the time in which ZooKeeper cannot have ended a session, and so no other master can have been elected.
type lease struct {
	session    *zookeeper.Session
	node, name string
	began      time.Time
	until      atomic.Int64 // a duration since then
}

func (l *lease) left() time.Duration { return time.Duration(l.until.Load()) - time.Since(l.began) }

// renew writes, as only that needs a quorum. It leaves a third of the time-out for clocks that run apart.
func (l *lease) renew() (*zk.Stat, error) {
	asked := time.Since(l.began)
	stat, err := l.session.Set(l.node, []byte(l.name), -1)
	if err == nil {
		l.until.Store(int64(asked + l.session.Timeout*2/3))
	}
	return stat, err
}

// keep bears with a connection that breaks, for as long as the lease lasts.
func (l *lease) keep(ctx context.Context, depose context.CancelCauseFunc) {
	const renewalsPerTimeout = 10
	lapse := time.AfterFunc(l.left(), func() { depose(errLapsed) })
	defer lapse.Stop()
	for sleep(ctx, l.session.Timeout/renewalsPerTimeout) {
		if _, err := l.renew(); errors.Is(err, zk.ErrNoNode) || errors.Is(err, zk.ErrSessionExpired) {
			depose(errLostPlace)
		}
		lapse.Reset(l.left())
	}
}
