package ipc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/virga/virga/internal/hadoop/pb"
)

// The figures are those of the example in section 4 of RFC 2831.
func TestDigest(t *testing.T) {
	d := digest{user: "chris", password: "secret", uri: "imap/elwood.innosoft.com", ownNonce: "OA6MHXh6VqTrRk"}
	response, proof, err := d.answer(`realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth-conf, auth",algorithm=md5-sess,charset=utf-8`)
	if !strings.Contains(response, "response=d388dad90d4bbd760a152321f2143af7") || proof != "rspauth=ea40f60335c427b5527b84dbabcdfffd" {
		t.Error("got", response, proof, err)
	}
}

func frame(messages ...pb.Message) []byte {
	joined := pb.Delimit(messages...)
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(joined))), joined...)
}

// serve returns the address of a server that says the same to whatever it is told.
func serve(t *testing.T, script []byte) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = conn.Write(script)
			_, _ = io.Copy(io.Discard, conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func call(ctx context.Context, address string, who Identity) error {
	conn, err := Dial(ctx, address, "protocol", who)
	if err == nil {
		defer conn.Close()
		_, err = conn.Call(ctx, "method", nil)
	}
	return err
}

func TestServersThatCannotBeUsed(t *testing.T) {
	offer := func(method, mechanism, qop string) []byte {
		return frame(nil, pb.Sub(4, pb.Text(1, method), pb.Text(2, mechanism), pb.Text(5, `nonce="a",qop="`+qop+`"`)))
	}
	refusal := func(class, message string) []byte {
		return frame(pb.Of(pb.Int(2, 2), pb.Text(4, class), pb.Text(5, message)))
	}
	token := &Token{Identifier: []byte("a"), Password: []byte("b")}
	for want, c := range map[string]struct {
		token  *Token
		script []byte
	}{
		"it demands Kerberos, which is not supported": {
			nil, refusal("org.apache.hadoop.security.AccessControlException", "SIMPLE authentication is not enabled.  Available:[TOKEN, KERBEROS]"),
		},
		"its answer is not one of Hadoop's RPC":     {nil, []byte("HTTP/1.1 400 Bad Request\r\n")},
		"it demands another kind of authentication": {token, offer("KERBEROS", "GSSAPI", "auth")},
		"its hadoop.rpc.protection demands":         {token, offer("TOKEN", "DIGEST-MD5", "auth-conf")},
		"it has not proved":                         {token, append(offer("TOKEN", "DIGEST-MD5", "auth"), frame(nil, pb.Text(3, "rspauth=0"))...)},
		"no such queue":                             {nil, refusal("a.B", "no such queue.\n\tat a.B.c")},
	} {
		if got := fmt.Sprint(call(t.Context(), serve(t, c.script), Identity{User: "ada", Token: c.token})); !strings.HasPrefix(got, want) || strings.Contains(got, "\n") {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}

func TestCallEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := call(ctx, serve(t, nil), Identity{User: "ada"}); !errors.Is(err, net.ErrClosed) && !errors.Is(err, context.DeadlineExceeded) {
		t.Error("got", err)
	}
}

func TestCredentials(t *testing.T) {
	for size, length := range map[int]string{0: "\x00", 127: "\x7f", 128: "\x8f\x80", 256: "\x8e\x01\x00", 70_000: "\x8d\x01\x11\x70"} {
		secret := bytes.Repeat([]byte{7}, size)
		file := EncodeSecret("a", secret)
		if c, err := DecodeCredentials(file); err != nil || !bytes.Equal(c.Secrets["a"], secret) || string(file) != "HDTS\x00\x00\x01\x01a"+length+string(secret) {
			t.Errorf("a secret of %d bytes has not come back: %v", size, err)
		}
		for cut := range min(len(file), 20) {
			if _, err := DecodeCredentials(file[:cut]); err == nil {
				t.Errorf("%q was taken", file[:cut])
			}
		}
	}
	token := pb.Sub(2, pb.Text(1, "id"), pb.Text(2, "password"), pb.Text(3, "kind"))
	c, err := DecodeCredentials(append([]byte("HDTS\x01"), pb.Delimit(pb.Of(pb.Sub(1, token), pb.Sub(2, pb.Text(1, "a"), pb.Text(3, "b"))))...))
	if err != nil || string(c.Tokens["kind"].Password) != "password" || string(c.Secrets["a"]) != "b" {
		t.Error("got", c, err)
	}
}
