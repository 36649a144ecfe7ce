// Package zookeeper opens sessions with ZooKeeper, and says why when it cannot.
package zookeeper

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"
)

// connectWait is how long servers that take a connection have to answer.
const connectWait = 5 * time.Second

// Address is some servers of one ensemble, and a folder there.
type Address struct {
	Servers []string
	Folder  string
}

// ParseAddress reads HOST:PORT,HOST:PORT/FOLDER, of which the ports and the folder may be left out.
func ParseAddress(text string) (a Address, _ error) {
	servers, folder, _ := strings.Cut(text, "/")
	for server := range strings.SplitSeq(servers, ",") {
		server = strings.TrimSpace(server)
		u, err := url.Parse("//" + server)
		if err != nil || u.Hostname() == "" || u.Host != server || strings.HasSuffix(server, ":") {
			return a, errors.New("ZooKeeper's servers must be written as HOST:PORT,HOST:PORT")
		}
		if u.Port() == "" {
			server = net.JoinHostPort(u.Hostname(), fmt.Sprint(zk.DefaultPort))
		}
		a.Servers = append(a.Servers, server)
	}
	a.Folder = "/" + strings.Trim(folder, "/")
	return a, nil
}

// Session lasts until it is closed, or until the ensemble has not heard from it for its time-out.
type Session struct {
	*zk.Conn
	// Timeout is what the ensemble has granted, which may not be what was asked for.
	Timeout time.Duration
}

// Connect fails once every server has refused, or none has answered in time.
func Connect(ctx context.Context, servers []string, timeout time.Duration) (*Session, error) {
	failures, log := make(chan error, len(servers)), new(listener)
	conn, events, err := zk.Connect(servers, timeout, zk.WithLogger(log), zk.WithHostProvider(new(byName)),
		zk.WithDialer(func(network, address string, wait time.Duration) (net.Conn, error) {
			conn, err := net.DialTimeout(network, address, wait)
			if err != nil && len(failures) < cap(failures) {
				failures <- err
			}
			return conn, err
		}))
	if err != nil {
		return nil, err
	}
	var causes []string
	for late := time.After(connectWait); len(causes) < len(servers); {
		select {
		case event := <-events:
			if event.State != zk.StateHasSession {
				continue
			}
			// The answer comes after the client has logged its time-out.
			if _, _, err := conn.Exists("/"); err == nil {
				return &Session{conn, time.Duration(log.granted.Load()) * time.Millisecond}, nil
			}
		case err := <-failures:
			causes = append(causes, err.Error())
		case <-late:
			go conn.Close()
			return nil, fmt.Errorf("ZooKeeper at %s has given no session in %v", strings.Join(servers, ","), connectWait)
		case <-ctx.Done():
			go conn.Close()
			return nil, context.Cause(ctx)
		}
	}
	go conn.Close() // It waits a second for an answer.
	return nil, fmt.Errorf("cannot reach ZooKeeper: %s", strings.Join(causes, "; "))
}

// listener takes the client's log, which is the only place where it tells the time-out of its session.
type listener struct{ granted atomic.Int32 }

func (l *listener) Printf(format string, args ...any) {
	if strings.HasSuffix(format, "timeout=%d") {
		milliseconds, _ := args[len(args)-1].(int32)
		l.granted.Store(milliseconds)
	}
}

// byName gives the servers in turn. The client's own provider fails for good if one of their names is unknown.
type byName struct {
	servers      []string
	next, failed int
}

func (p *byName) Init(servers []string) error { p.servers = servers; return nil }
func (p *byName) Len() int                    { return len(p.servers) }
func (p *byName) Connected()                  { p.failed = 0 }

func (p *byName) Next() (server string, hasTriedAll bool) {
	hasTriedAll = p.failed > 0 && p.failed%len(p.servers) == 0
	p.next, p.failed = p.next+1, p.failed+1
	return p.servers[p.next%len(p.servers)], hasTriedAll
}
