package mesos

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/virga/virga/internal/cluster/zookeeper"
	"github.com/virga/virga/internal/conf"
)

const (
	defaultPort   = "5050"
	operatorPath  = "/api/v1"
	schedulerPath = "/api/v1/scheduler"
	streamHeader  = "Mesos-Stream-Id"
	answerWait    = 10 * time.Second
	maxRedirects  = 5
	maxCauseBytes = 1 << 10
)

// api posts calls to a cluster's masters.
type api struct {
	// A master is at address, or else the leader is named in ZooKeeper.
	address   string
	zooKeeper zookeeper.Address

	protocol          string
	dialer            net.Dialer
	transport         http.Transport
	principal, secret string
}

func newAPI(master string, values conf.Values) (a *api, err error) {
	a = &api{protocol: "http", principal: principal.In(values), secret: secret.In(values)}
	a.transport.DialContext = a.dialer.DialContext
	rest := strings.TrimSuffix(strings.TrimPrefix(master, scheme+"://"), "/")
	if servers, ok := strings.CutPrefix(rest, "zk://"); ok {
		a.zooKeeper, err = zookeeper.ParseAddress(servers)
	} else if u, _ := url.Parse("//" + rest); u != nil && u.Host == rest && u.Hostname() != "" {
		a.address = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
	}
	if err != nil || a.address == "" && len(a.zooKeeper.Folder) < 2 || !strings.HasPrefix(master, scheme+"://") {
		return nil, errors.New("a Mesos master must have the form mesos://HOST:PORT or mesos://zk://HOST:PORT,HOST:PORT/PATH, with no password")
	}
	if path := secretFile.In(values); path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", secretFile.Name, err)
		}
		a.secret = strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	}
	if a.secret != "" && a.principal == "" {
		return nil, fmt.Errorf("a secret for Mesos needs %s", principal.Name)
	}
	if path := authority.In(values); path != "" {
		pem, err := os.ReadFile(path)
		trusted := x509.NewCertPool()
		if err != nil || !trusted.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("cannot use %s: %w", authority.Name, cmp.Or(err, errors.New(path+" holds no PEM certificate")))
		}
		a.protocol, a.transport.TLSClientConfig = "https", &tls.Config{RootCAs: trusted}
	} else if !isTrusted.In(values) {
		a.dialer.Control = onlyLoopback
	}
	return a, nil
}

// onlyLoopback sees each address before it is dialled, so no name, redirect or new leader takes a secret off this machine.
func onlyLoopback(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err == nil && to.Addr().IsLoopback() {
		return nil
	}
	return fmt.Errorf("the application's secrets would cross the network unencrypted, and whoever reads them can run code as its workers. "+
		"Set %s to use HTTPS, or %s=true if nobody can listen there", authority.Name, isTrusted.Name)
}

// refusal is a master's answer that has a status of failure.
type refusal string

func (r refusal) Error() string { return string(r) }

// post returns a master's answer if it has a status of success, and the leader's address.
// It follows redirects itself, as Go's client would drop the credentials, and cannot read every form that Mesos writes.
func (a *api) post(ctx context.Context, address, path, stream string, call object) (_ *http.Response, leader string, _ error) {
	body, _ := json.Marshal(call) // Strings and finite numbers always encode.
	for range maxRedirects {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.protocol+"://"+address+path, bytes.NewReader(body))
		if err != nil {
			return nil, "", err
		}
		request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json"}}
		if stream != "" {
			request.Header.Set(streamHeader, stream)
		}
		if a.secret != "" {
			request.SetBasicAuth(a.principal, a.secret)
		}
		response, err := a.transport.RoundTrip(request)
		if err != nil {
			return nil, "", fmt.Errorf("cannot reach the Mesos master at %s: %w", address, cmp.Or(context.Cause(ctx), err))
		}
		if response.StatusCode < http.StatusMultipleChoices {
			return response, address, nil
		}
		text, _ := io.ReadAll(io.LimitReader(response.Body, maxCauseBytes)) // The status says enough without it.
		_ = response.Body.Close()
		if response.StatusCode != http.StatusTemporaryRedirect {
			return nil, "", refusal(strings.TrimSuffix(fmt.Sprintf("the Mesos master at %s answers %s with %s: %s", address, call["type"], response.Status, bytes.TrimSpace(text)), ": "))
		}
		address = response.Header.Get("Location")
		if _, rest, ok := strings.Cut(address, "//"); ok {
			address, _, _ = strings.Cut(rest, "/")
		}
	}
	return nil, "", errors.New("the Mesos masters send each other's callers round, as they have no leader")
}

var errLate = fmt.Errorf("it has not answered in %v", answerWait)

// ask makes a call, and decodes its answer unless reply is nil.
func (a *api) ask(ctx context.Context, address, path, stream string, call object, reply any) error {
	ctx, cancel := context.WithTimeoutCause(ctx, answerWait, errLate)
	defer cancel()
	response, _, err := a.post(ctx, address, path, stream, call)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	if reply == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(reply)
}
