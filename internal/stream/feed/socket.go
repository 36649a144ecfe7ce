package feed

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"math"
	"net"
	"strconv"
	"time"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/sql/ast"
)

const (
	maxLineBytes = 16 << 20
	// A piece is cut at pieceBytes. The peer is kept waiting when waitingLines have come.
	pieceBytes, waitingLines = 16 << 20, 1 << 16
	dialTimeout              = 20 * time.Second
)

var socketFailed = sqlerr.Condition{Name: "SOCKET_SOURCE_FAILED", SQLState: "58000"}

// socket gives the lines that a server sends. A piece holds the lines themselves, since they cannot be asked for again.
type socket struct {
	address  string
	hasTimes bool

	lines   chan line
	err     error // why they have ended, once that is closed
	hangUp  func()
	read    int64
	allowed int64 // how many more Next may give
}

type line struct {
	Text   string `json:"text"`
	Micros int64  `json:"micros"`
}

func newSocket(read *ast.Files) (Feed, error) {
	options, err := option.New("socket", read.Options, "host", "port", "includeTimestamp")
	if err == nil && (!options.Has("host") || !options.Has("port")) {
		err = option.Invalid.New("The source `socket` needs the options `host` and `port`.")
	}
	o := option.Reader{Options: options}
	s := &socket{address: net.JoinHostPort(options["host"], strconv.Itoa(o.Count("port", 1))), hasTimes: o.Bool("includeTimestamp", false)}
	s.hangUp, s.allowed = func() {}, math.MaxInt64
	return s, cmp.Or(err, o.Err)
}

func (s *socket) Name() string { return "Socket[" + s.address + "]" }

func (s *socket) Start(ctx context.Context, position json.RawMessage) error {
	connection, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", s.address)
	if err != nil {
		return socketFailed.New("Cannot connect to %s: %w.", s.address, err)
	}
	isClosed := make(chan struct{})
	s.lines, s.hangUp = make(chan line, waitingLines), func() {
		close(isClosed)
		_ = connection.Close() // Nothing was written, so nothing can be lost.
	}
	go func() {
		defer close(s.lines)
		scanner := bufio.NewScanner(connection)
		for scanner.Buffer(nil, maxLineBytes); scanner.Scan(); {
			select {
			case s.lines <- line{scanner.Text(), time.Now().UnixMilli() * 1000}:
			case <-isClosed:
				return
			}
		}
		s.err = scanner.Err()
	}()
	return decode(position, &s.read)
}

func (s *socket) Bound(context.Context) error {
	s.allowed = int64(len(s.lines))
	return nil
}

func (s *socket) Next(context.Context, bool) (any, error) {
	var piece []line
	for bytes := 0; len(s.lines) > 0 && bytes < pieceBytes && s.allowed > 0; s.allowed-- {
		piece = append(piece, <-s.lines)
		bytes += len(piece[len(piece)-1].Text) + 1
	}
	if piece != nil || s.allowed == 0 {
		return orNil(piece), nil
	}
	select {
	case next, isOpen := <-s.lines:
		if isOpen {
			return []line{next}, nil
		} else if errors.Is(s.err, bufio.ErrTooLong) {
			return nil, socketFailed.New("%s has sent a line that is over the limit of %d MiB.", s.address, maxLineBytes>>20)
		} else if s.err != nil {
			return nil, socketFailed.New("Cannot read from %s: %w.", s.address, s.err)
		}
	default:
	}
	return nil, nil
}

func orNil[T any](piece []T) any {
	if piece == nil {
		return nil
	}
	return piece
}

func (s *socket) Rows(_ context.Context, stored json.RawMessage) (ast.Relation, error) {
	var piece []line
	err := decode(stored, &piece)
	schema := []types.Field{{Name: "value", Type: types.String}}
	if s.hasTimes {
		schema = append(schema, types.Field{Name: "timestamp", Type: types.Timestamp})
	}
	rows := make([][]any, len(piece))
	for i, l := range piece {
		rows[i] = []any{l.Text, l.Micros}
	}
	return &ast.Rows{Name: "socket", Table: inline.Of(schema, rows...), Partitions: 1}, err
}

func (s *socket) Advance(stored json.RawMessage) error {
	var piece []struct{}
	err := decode(stored, &piece)
	s.read += int64(len(piece))
	return err
}

func (s *socket) Position() any { return s.read }
func (s *socket) Offset() any   { return s.read }
func (s *socket) Close()        { s.hangUp() }
