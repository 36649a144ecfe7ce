// Package ipc is a client of Hadoop's RPC, version 9, with simple authentication or with a token.
package ipc

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/virga/virga/internal/hadoop/pb"
)

const (
	version = 9
	// The ways to authenticate, as a connection's header has them.
	simple, sasl = 0, 0xDF
	// The IDs of frames that are not calls.
	contextID, saslID = -3, -33

	maxFrameBytes = 128 << 20 // Hadoop's own limit
	dialTimeout   = 10 * time.Second
	callTimeout   = 30 * time.Second
)

// Exception is a server's refusal, as opposed to a fault of the connection.
type Exception struct {
	// Class is Java's, without its package.
	Class, Message string
}

// NewException drops the package and the stack.
func NewException(class, text string) *Exception {
	message, _, _ := strings.Cut(text, "\n")
	return &Exception{Class: class[strings.LastIndexAny(class, ".$")+1:], Message: strings.TrimRight(message, ". ")}
}

func (e *Exception) Error() string {
	if e.Message == "" {
		return e.Class
	}
	return e.Message
}

// Is reports whether an error is an exception of a class.
func Is(err error, class string) bool {
	e, ok := errors.AsType[*Exception](err)
	return ok && e.Class == class
}

// ErrUnsupported is wrapped in the error for a server that asks for a kind of security that this client lacks.
var ErrUnsupported = errors.New("which is not supported")

// Identity is a token, or else the name of a user whose word the server takes.
type Identity struct {
	User  string
	Token *Token
}

// Conn carries one call at a time. After an error it can only be closed.
type Conn struct {
	socket   net.Conn
	protocol string
	clientID [16]byte
	calls    int64
}

// Dial connects to the server of a protocol, which is named by its Java interface.
func Dial(ctx context.Context, address, protocol string, who Identity) (*Conn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c := &Conn{socket: socket, protocol: protocol}
	rand.Read(c.clientID[:])
	defer c.bound(ctx)()
	if err := c.greet(who); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close frees the socket.
func (c *Conn) Close() { _ = c.socket.Close() } // Every call has had its answer, or its error.

// bound limits the time of an exchange, until the function that it returns is called.
func (c *Conn) bound(ctx context.Context) (release func() bool) {
	_ = c.socket.SetDeadline(time.Now().Add(callTimeout)) // The exchange reports a closed socket.
	return context.AfterFunc(ctx, c.Close)
}

func (c *Conn) greet(who Identity) error {
	way, user := byte(simple), pb.Sub(2, pb.Text(1, who.User))
	if who.Token != nil {
		way, user = sasl, nil // The token says who it is.
	}
	_, err := c.socket.Write([]byte{'h', 'r', 'p', 'c', version, 0, way})
	if err == nil && who.Token != nil {
		err = c.authenticate(who.Token)
	}
	if err != nil {
		return err
	}
	return c.send(contextID, pb.Of(user, pb.Text(3, c.protocol)))
}

// Call returns a method's response.
func (c *Conn) Call(ctx context.Context, method string, request pb.Message) (pb.Message, error) {
	defer c.bound(ctx)()
	c.calls = (c.calls + 1) % (1 << 31)
	const protocolVersion = 1
	unsent := c.send(c.calls, pb.Of(pb.Text(1, method), pb.Text(2, c.protocol), pb.Int(3, protocolVersion)), request)
	// A server that has hung up may have said why.
	response, err := c.receive()
	if Is(err, "AccessControlException") && strings.Contains(err.Error(), "KERBEROS") {
		return nil, fmt.Errorf("it demands Kerberos, %w", ErrUnsupported)
	}
	if _, isRefusal := errors.AsType[*Exception](err); unsent != nil && !isRefusal {
		return nil, unsent
	}
	return response, err
}

// send writes a frame: its length, an RpcRequestHeaderProto, and some messages.
func (c *Conn) send(id int64, messages ...pb.Message) error {
	const protobufKind, finalPacket = 2, 0
	header := pb.Of(pb.Int(1, protobufKind), pb.Int(2, finalPacket), pb.Int(3, int64(protowire.EncodeZigZag(id))), pb.Bytes(4, c.clientID[:]))
	frame := pb.Delimit(append([]pb.Message{header}, messages...)...)
	_, err := c.socket.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...))
	return err
}

var errNotHadoop = errors.New("its answer is not one of Hadoop's RPC")

// receive reads a frame: its length, an RpcResponseHeaderProto, and a message unless that tells of an exception.
func (c *Conn) receive() (pb.Message, error) {
	var size uint32
	if err := binary.Read(c.socket, binary.BigEndian, &size); errors.Is(err, io.EOF) {
		return nil, errors.New("it has hung up")
	} else if err != nil {
		return nil, err
	}
	if size > maxFrameBytes {
		return nil, errNotHadoop
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(c.socket, frame); err != nil {
		return nil, err
	}
	header, rest, err := pb.Cut(frame)
	if err != nil {
		return nil, errNotHadoop
	}
	if status := header.Int(2); status != 0 {
		return nil, NewException(header.Text(4), header.Text(5))
	}
	response, _, err := pb.Cut(rest)
	if err != nil {
		return nil, errNotHadoop
	}
	return response, nil
}
