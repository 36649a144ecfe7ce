package ipc

import (
	"bytes"
	"errors"
	"math/bits"

	"github.com/virga/virga/internal/hadoop/pb"
)

// Token proves who its holder is to one kind of server.
type Token struct {
	Identifier, Password []byte
	Kind                 string
}

// TokenOf reads a TokenProto, and gives nil for none.
func TokenOf(m pb.Message) *Token {
	if len(m) == 0 {
		return nil
	}
	return &Token{Identifier: m.Sub(1), Password: m.Sub(2), Kind: m.Text(3)}
}

// Credentials are what a NodeManager hands a container in a private file.
type Credentials struct {
	Tokens  map[string]*Token // by their kinds
	Secrets map[string][]byte
}

const (
	credentialsMagic               = "HDTS"
	writableFormat, protobufFormat = 0, 1
)

// EncodeSecret returns credentials with one secret, in the format that every release reads.
func EncodeSecret(name string, secret []byte) []byte {
	const tokens, secrets = 0, 1
	return appendBytes(appendBytes(append([]byte(credentialsMagic), writableFormat, tokens, secrets), []byte(name)), secret)
}

// A Writable's number is itself up to 127. A larger one is oneByte less the number of its further bytes, and then its bytes.
const oneByte = 0x8F

func appendBytes(to, data []byte) []byte {
	size := (bits.Len(uint(len(data))) + 7) / 8
	if len(data) > 127 {
		to = append(to, byte(oneByte-(size-1)))
	}
	for shift := 8 * max(size-1, 0); shift >= 0; shift -= 8 {
		to = append(to, byte(len(data)>>shift))
	}
	return append(to, data...)
}

var errBadCredentials = errors.New("it is not a file of Hadoop's tokens")

// DecodeCredentials reads either of Hadoop's formats.
func DecodeCredentials(file []byte) (Credentials, error) {
	c := Credentials{Tokens: map[string]*Token{}, Secrets: map[string][]byte{}}
	rest, ok := bytes.CutPrefix(file, []byte(credentialsMagic))
	switch {
	case ok && len(rest) > 0 && rest[0] == writableFormat:
		return c, c.readWritable(&writable{rest: rest[1:]})
	case ok && len(rest) > 0 && rest[0] == protobufFormat:
		return c, c.readProtobuf(rest[1:])
	}
	return c, errBadCredentials
}

func (c Credentials) readProtobuf(data []byte) error {
	m, _, err := pb.Cut(data)
	if err != nil {
		return errBadCredentials
	}
	for _, entry := range m.All(1) {
		if token := TokenOf(entry.Sub(2)); token != nil {
			c.Tokens[token.Kind] = token
		}
	}
	for _, entry := range m.All(2) {
		c.Secrets[entry.Text(1)] = entry.Sub(3)
	}
	return nil
}

func (c Credentials) readWritable(w *writable) error {
	for n := w.number(); n > 0 && w.err == nil; n-- {
		w.bytes() // its alias
		token := &Token{Identifier: w.bytes(), Password: w.bytes(), Kind: string(w.bytes())}
		w.bytes() // its service
		c.Tokens[token.Kind] = token
	}
	for n := w.number(); n > 0 && w.err == nil; n-- {
		name := string(w.bytes())
		c.Secrets[name] = w.bytes()
	}
	return w.err
}

// writable reads Hadoop's older serialization. After an error it gives zeros.
type writable struct {
	rest []byte
	err  error
}

func (w *writable) take(n int) (taken []byte) {
	if n < 0 || n > len(w.rest) || w.err != nil {
		w.err = errBadCredentials
		return nil
	}
	taken, w.rest = w.rest[:n], w.rest[n:]
	return taken
}

func (w *writable) number() (n int) {
	digits := w.take(1)
	if len(digits) == 1 && digits[0] > 127 {
		digits = w.take(oneByte - int(digits[0]) + 1)
	}
	for _, digit := range digits {
		n = n<<8 | int(digit)
	}
	return n
}

func (w *writable) bytes() []byte { return w.take(w.number()) }
