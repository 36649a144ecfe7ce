package server

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/virga/virga/internal/connect"
	"github.com/virga/virga/internal/data/sqlerr"
	pb "github.com/virga/virga/sparkpb"
)

func invalidHandle(kind string) sqlerr.Condition {
	return sqlerr.Condition{Name: "INVALID_HANDLE." + kind, SQLState: "HY000"}
}

type sessionKey struct{ user, id string }

// session is one client's views, settings, uploads and queries.
type session struct {
	*connect.Session
	id, serverID string
	ctx          context.Context
	cancel       context.CancelCauseFunc
	running      sync.WaitGroup

	// The server's lock guards these.
	callers int
	expiry  *time.Timer

	mu         sync.Mutex
	operations map[string]*operation
}

// request is what every call says of its session.
type request interface {
	GetSessionId() string
	GetUserContext() *pb.UserContext
}

func keyOf(r request) sessionKey { return sessionKey{r.GetUserContext().GetUserId(), r.GetSessionId()} }

// enter returns a call's session, which starts with its first call, and does not expire until leave is called.
func (s *Server) enter(r request) (_ *session, leave func(), _ error) {
	if err := uuid.Validate(r.GetSessionId()); err != nil {
		return nil, nil, invalidHandle("FORMAT").New("A session's id must be a UUID: %w.", err)
	}
	var observed string
	if r, ok := r.(interface{ GetClientObservedServerSideSessionId() string }); ok {
		observed = r.GetClientObservedServerSideSessionId()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found := s.sessions[keyOf(r)]
	if observed != "" && (found == nil || found.serverID != observed) {
		return nil, nil, invalidHandle("SESSION_CHANGED").New("The session has expired or been closed, or the server has restarted. Start a new session.")
	}
	if found == nil {
		found = s.open(keyOf(r), connect.NewSession(s.root.Sibling()))
	}
	found.callers++
	return found, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if found.callers--; s.sessions[keyOf(r)] == found { // The timer would keep a closed session in memory.
			found.expiry.Reset(sessionTimeout.In(s.conf))
		}
	}, nil
}

// open adds a session. The caller holds the lock.
func (s *Server) open(key sessionKey, e *connect.Session) *session {
	opened := &session{Session: e, id: key.id, serverID: uuid.NewString(), operations: map[string]*operation{}}
	opened.ctx, opened.cancel = context.WithCancelCause(context.Background())
	opened.expiry = time.AfterFunc(sessionTimeout.In(s.conf), func() { s.remove(key, func(found *session) bool { return found == opened && s.hasExpired(found) }) })
	e.URL = func() (string, error) { return s.urlOf(key) }
	s.sessions[key] = opened
	return opened
}

// hasExpired gives a session with a stream that runs more time. The caller holds the lock.
func (s *Server) hasExpired(idle *session) bool {
	if len(idle.Streams.Active()) > 0 {
		idle.expiry.Reset(sessionTimeout.In(s.conf))
		return false
	}
	return idle.callers == 0
}

// remove closes a session if it passes a test, and returns its id on this side.
func (s *Server) remove(key sessionKey, test func(*session) bool) string {
	s.mu.Lock()
	found := s.sessions[key]
	if found == nil || !test(found) {
		s.mu.Unlock()
		return ""
	}
	delete(s.sessions, key)
	s.mu.Unlock()
	s.close(found, invalidHandle("SESSION_CLOSED").New("The session has been closed."))
	return found.serverID
}

func (s *Server) close(closing *session, cause error) {
	closing.expiry.Stop()
	closing.Streams.Close()
	closing.mu.Lock()
	closing.cancel(cause)
	for _, o := range closing.operations {
		s.detached.end(o, cause)
	}
	closing.mu.Unlock()
	closing.running.Wait()
}

// ReleaseSession implements Spark Connect.
func (s *Server) ReleaseSession(_ context.Context, r *pb.ReleaseSessionRequest) (*pb.ReleaseSessionResponse, error) {
	return &pb.ReleaseSessionResponse{SessionId: r.SessionId, ServerSideSessionId: s.remove(keyOf(r), func(*session) bool { return true })}, nil
}

// CloneSession implements Spark Connect.
func (s *Server) CloneSession(_ context.Context, r *pb.CloneSessionRequest) (*pb.CloneSessionResponse, error) {
	original, leave, err := s.enter(r)
	if err != nil {
		return nil, err
	}
	defer leave()
	key := sessionKey{keyOf(r).user, cmp.Or(r.GetNewSessionId(), uuid.NewString())}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions[key] != nil || uuid.Validate(key.id) != nil {
		return nil, invalidHandle("FORMAT").New("The id of a new session must be a UUID that is not in use.")
	}
	clone := s.open(key, original.Clone())
	return &pb.CloneSessionResponse{SessionId: r.SessionId, ServerSideSessionId: original.serverID, NewSessionId: clone.id, NewServerSideSessionId: clone.serverID}, nil
}

// AnalyzePlan implements Spark Connect.
func (s *Server) AnalyzePlan(ctx context.Context, r *pb.AnalyzePlanRequest) (*pb.AnalyzePlanResponse, error) {
	session, leave, err := s.enter(r)
	if err != nil {
		return nil, err
	}
	defer leave()
	response, err := session.AnalyzePlan(ctx, r)
	response.SessionId, response.ServerSideSessionId = session.id, session.serverID
	return response, err
}

// Config implements Spark Connect.
func (s *Server) Config(ctx context.Context, r *pb.ConfigRequest) (*pb.ConfigResponse, error) {
	session, leave, err := s.enter(r)
	if err != nil {
		return nil, err
	}
	defer leave()
	response, err := session.Configure(ctx, r.Operation)
	response.SessionId, response.ServerSideSessionId = session.id, session.serverID
	return response, err
}
