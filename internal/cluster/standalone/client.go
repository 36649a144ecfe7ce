package standalone

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/rpc"
)

const scheme = "spark"

// DefaultPort is where a master listens, unless it is told otherwise.
const DefaultPort = 7077

var errUntrusted = errors.New("their credentials do not match")

// Client is a connection to whichever of a cluster's masters is active.
type Client struct {
	url      string
	identity identity
	timeout  time.Duration
	masters  []*endpoint
	ctx      context.Context
	stop     context.CancelFunc

	mu      sync.Mutex
	session *session      // nil while no master is active
	latest  term          // of all that masters have announced
	changed chan struct{} // is closed when a master has been heard, or lost
}

// Dial starts to connect to spark://HOST:PORT,HOST:PORT, with the credentials and the time-out among values.
func Dial(master string, values conf.Values) (*Client, error) {
	addresses, err := addressesOf(master)
	if err != nil {
		return nil, err
	}
	c := &Client{url: master, timeout: max(conf.NetworkTimeout.In(values), MinTimeout), changed: make(chan struct{})}
	c.ctx, c.stop = context.WithCancel(context.Background())
	for _, address := range addresses {
		e := &endpoint{address: address, err: errSilent}
		host, _, _ := net.SplitHostPort(address)
		if c.identity, err = identify(values, host); err == nil {
			e.conn, err = rpc.Dial(address, c.identity.Credentials, c.timeout)
		}
		if err != nil {
			c.Close()
			return nil, err
		}
		c.masters = append(c.masters, e)
	}
	for _, e := range c.masters {
		go c.watch(e)
	}
	return c, nil
}

func addressesOf(master string) (addresses []string, _ error) {
	list, hasScheme := strings.CutPrefix(strings.TrimSuffix(master, "/"), scheme+"://")
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		u, err := url.Parse("//" + item)
		if !hasScheme || err != nil || u.Hostname() == "" || u.Host != item {
			return nil, fmt.Errorf("the master %q must have the form spark://HOST:PORT, or with standbys spark://HOST1:PORT1,HOST2:PORT2", master)
		}
		if address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), fmt.Sprint(DefaultPort))); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses, nil
}

// Close ends the connections.
func (c *Client) Close() {
	c.stop()
	for _, e := range c.masters {
		e.conn.Close()
	}
}

// do gives the active master some work, which must bear repeating: if that master goes, the next one gets it.
func (c *Client) do(ctx context.Context, work func(context.Context, *session) error) error {
	for {
		s, err := c.active(ctx)
		if err != nil {
			return err
		}
		bound, cancel := s.bind(ctx)
		err = work(bound, s)
		cancel()
		// The news that a master has gone comes on a stream of its own, a moment before or after.
		if err == nil || isRefusal(err) || ctx.Err() != nil || sleep(s.ctx, redialInterval) {
			return c.explain(s.address, err)
		}
	}
}

// ask sends the active master one request, and returns the one reply.
func ask[T, Reply any](ctx context.Context, c *Client, method rpc.Method[opening[T], Reply], request T) (reply Reply, err error) {
	err = c.do(ctx, func(ctx context.Context, s *session) error {
		reply, err = s.ask(ctx, method, request)
		return err
	})
	return reply, err
}

// explain words an error of a connection for the user.
func (c *Client) explain(address string, err error) error {
	if err == nil || isRefusal(err) {
		return err
	}
	// gRPC keeps only the text of a failed handshake, inside its own words.
	cause := err.Error()
	if _, inner, ok := strings.Cut(cause, `desc = "`); ok {
		cause = strings.TrimPrefix(strings.TrimSuffix(inner, `"`), "transport: ")
	}
	cause, _, _ = strings.Cut(cause, " (possibly because")
	if strings.Contains(cause, "x509: ") || strings.Contains(cause, "remote error: tls: ") {
		return fmt.Errorf("the master at %s://%s and this program do not trust each other, as %w: this one has %s. "+
			"Give it the master's secret with --secret-file or %s, or a certificate from the same authority (%s)",
			scheme, address, errUntrusted, c.identity.source, secretVariable, cause)
	}
	if isWaiting(err) {
		return fmt.Errorf("cannot use the master at %s://%s: %s", scheme, address, cause)
	}
	return fmt.Errorf("cannot reach the master at %s://%s: %s", scheme, address, cause)
}

// isRefusal reports whether the master has answered no, so that asking again is of no use.
func isRefusal(err error) bool {
	refusal, ok := errors.AsType[rpc.Refusal](err)
	return ok && refusal != errStandby
}

// survey returns the cluster's hosts once accept takes them. It waits for the first daemon, and for a master to settle.
func (c *Client) survey(ctx context.Context, values conf.Values, warn func(string), accept func([]room) error) ([]room, error) {
	wait := conf.StartupWait.In(values)
	for start, warned := time.Now(), false; ; {
		s, err := ask(ctx, c, surveyMethod, conf.SubmissionID.In(values))
		if err != nil {
			return nil, err
		}
		if len(s.Rooms) > 0 {
			if err := accept(s.Rooms); err == nil || !s.Settling {
				return s.Rooms, err
			}
		} else if time.Since(start) >= wait {
			return nil, fmt.Errorf("no daemon has joined the master in %v: start one with `virga worker %s`", wait, c.url)
		} else if !warned {
			warned = true
			warn(fmt.Sprintf("The master has no daemon yet. Waiting up to %v for one.", wait))
		}
		if !sleep(ctx, redialInterval) {
			return nil, context.Cause(ctx)
		}
	}
}
