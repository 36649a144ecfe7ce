package yarnapi

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/hadoop/ipc"
	"github.com/virga/virga/internal/hadoop/pb"
)

const (
	protocols = "org.apache.hadoop.yarn.api."
	keys      = "yarn.resourcemanager."

	retryPause = 500 * time.Millisecond
	// electionTime is how long a first call waits for one of several ResourceManagers to become the active one.
	electionTime = 15 * time.Second
)

// resourceManager calls whichever of them is active. It is safe for concurrent use.
type resourceManager struct {
	protocol  string
	addresses []string
	// patience is how long one that has answered before may be away.
	patience time.Duration

	mu          sync.Mutex
	who         ipc.Identity
	active      int
	conn        *ipc.Conn
	hasAnswered bool
}

func newResourceManager(site hadoop.Site, protocol, addressKey, usualPort string, who ipc.Identity) (*resourceManager, error) {
	const patienceKey = keys + "connect.max-wait.ms"
	milliseconds, err := strconv.ParseInt(site.Or(patienceKey, "900000"), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("Hadoop's setting %s must be a number, not %q", patienceKey, site[patienceKey])
	}
	const forever = 100 * 365 * 24 * time.Hour
	r := &resourceManager{protocol: protocols + protocol, who: who, patience: forever}
	if milliseconds >= 0 && milliseconds < forever.Milliseconds() {
		r.patience = time.Duration(milliseconds) * time.Millisecond
	}
	r.addresses, err = addresses(site, addressKey, usualPort)
	return r, err
}

// addresses returns where each ResourceManager has a service.
func addresses(site hadoop.Site, key, usualPort string) (all []string, _ error) {
	withPort := func(address string) string {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return net.JoinHostPort(strings.Trim(address, "[]"), usualPort)
		}
		return address
	}
	if !strings.EqualFold(site[keys+"ha.enabled"], "true") {
		return []string{withPort(site.Or(keys+key, site.Or(keys+"hostname", "localhost")))}, nil
	}
	ids, _ := conf.List(site[keys+"ha.rm-ids"])
	for _, id := range ids {
		address := site.Or(keys+key+"."+id, site[keys+"hostname."+id])
		if address == "" {
			return nil, fmt.Errorf("Hadoop's settings have neither %shostname.%s nor %[1]s%[3]s.%[2]s", keys, id, key)
		}
		all = append(all, withPort(address))
	}
	if all == nil {
		return nil, fmt.Errorf("Hadoop's settings have %sha.enabled, but no %[1]sha.rm-ids", keys)
	}
	return all, nil
}

// call repeats a request until a ResourceManager answers it, so the request must bear repeating.
func (r *resourceManager) call(ctx context.Context, method string, request ...pb.Message) (pb.Message, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var patience time.Duration
	if r.hasAnswered {
		patience = r.patience
	} else if len(r.addresses) > 1 {
		patience = min(r.patience, electionTime)
	}
	for began := time.Now(); ; {
		var faults []string
		for range r.addresses {
			response, err := r.try(ctx, method, pb.Of(request...))
			_, isRefusal := errors.AsType[*ipc.Exception](err)
			switch {
			case err == nil || isRefusal && !ipc.Is(err, "StandbyException") && !ipc.Is(err, "RetriableException"):
				r.hasAnswered = true
				return response, err
			case ctx.Err() != nil:
				return nil, context.Cause(ctx)
			case errors.Is(err, ipc.ErrUnsupported):
				return nil, fmt.Errorf("cannot use the ResourceManager at %s: %w", r.addresses[r.active], err)
			}
			faults = append(faults, fmt.Sprintf("at %s: %v", r.addresses[r.active], err))
			r.active = (r.active + 1) % len(r.addresses)
		}
		if time.Since(began) >= patience {
			return nil, errors.New("cannot reach the ResourceManager " + strings.Join(faults, ", or "))
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(retryPause):
		}
	}
}

func (r *resourceManager) try(ctx context.Context, method string, request pb.Message) (response pb.Message, err error) {
	isNew := r.conn == nil
	if isNew {
		if r.conn, err = ipc.Dial(ctx, r.addresses[r.active], r.protocol, r.who); err != nil {
			return nil, err
		}
	}
	if response, err = r.conn.Call(ctx, method, request); err == nil {
		return response, nil
	}
	r.hangUp()
	if _, isRefusal := errors.AsType[*ipc.Exception](err); !isNew && !isRefusal {
		return r.try(ctx, method, request) // A server closes connections that have been idle.
	}
	return nil, err
}

func (r *resourceManager) hangUp() {
	if r.conn != nil {
		r.conn.Close()
		r.conn = nil
	}
}

// present has later calls go under another token.
func (r *resourceManager) present(token *ipc.Token) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.who.Token = token
	r.hangUp()
}

// Close frees the connection.
func (r *resourceManager) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.hangUp()
}
