package server

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync"

	"google.golang.org/grpc"

	pb "github.com/virga/virga/sparkpb"
)

// loopback is a second way in, for the Python processes that the server itself starts. They need neither its token nor its certificate.
type loopback struct {
	mu       sync.Mutex
	grpc     *grpc.Server
	url      string
	isClosed bool
}

// urlOf returns where such a process finds a session.
func (s *Server) urlOf(key sessionKey) (string, error) {
	l := &s.loopback
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grpc == nil && !l.isClosed {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return "", err
		}
		token := rand.Text()
		l.grpc, l.url = grpc.NewServer(Options{Token: token}.forGRPC()...), fmt.Sprintf("sc://localhost:%d/;token=%s", listener.Addr().(*net.TCPAddr).Port, token)
		pb.RegisterSparkConnectServiceServer(l.grpc, s)
		go func() { _ = l.grpc.Serve(listener) }() // It ends when the server is closed.
	}
	user := strings.ReplaceAll(url.QueryEscape(key.user), "+", "%20")
	return fmt.Sprintf("%s;user_id=%s;session_id=%s", l.url, user, key.id), nil
}

func (l *loopback) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.isClosed = true; l.grpc != nil {
		l.grpc.Stop()
	}
}
