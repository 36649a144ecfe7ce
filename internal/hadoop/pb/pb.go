// Package pb writes and reads protocol buffers by their fields' numbers. Hadoop has hundreds of messages, of which virga needs a few fields.
package pb

import (
	"iter"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded one. A field that is absent, or lies behind damage, reads as zero.
type Message []byte

// Of returns the message that has some fields. A nil one is left out.
func Of(fields ...Message) Message { return slices.Concat(fields...) }

// Int returns a field of a type int32, int64, uint64, bool or enum.
func Int(number protowire.Number, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(nil, number, protowire.VarintType), uint64(value))
}

// Bytes returns a field of the type bytes.
func Bytes(number protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

// Text returns a field of the type string, or none for an empty one.
func Text(number protowire.Number, value string) Message {
	if value == "" {
		return nil
	}
	return Bytes(number, []byte(value))
}

// Sub returns a field that is a message.
func Sub(number protowire.Number, fields ...Message) Message { return Bytes(number, Of(fields...)) }

// values yields the encoded values of a field.
func (m Message) values(number protowire.Number, kind protowire.Type) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := m; len(rest) > 0; {
			n, k, size := protowire.ConsumeField(rest)
			if size < 0 {
				return
			}
			if _, _, tag := protowire.ConsumeTag(rest); n == number && k == kind && !yield(rest[tag:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

// Int reads what [Int] writes.
func (m Message) Int(number protowire.Number) int64 {
	var last uint64
	for value := range m.values(number, protowire.VarintType) {
		last, _ = protowire.ConsumeVarint(value)
	}
	return int64(last)
}

// All reads a repeated field of messages.
func (m Message) All(number protowire.Number) (all []Message) {
	for value := range m.values(number, protowire.BytesType) {
		inner, _ := protowire.ConsumeBytes(value)
		all = append(all, inner)
	}
	return all
}

// Sub reads a message, or bytes.
func (m Message) Sub(number protowire.Number) Message {
	if all := m.All(number); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// Text reads a string.
func (m Message) Text(number protowire.Number) string { return string(m.Sub(number)) }

// Delimit joins messages, each behind its length.
func Delimit(messages ...Message) (joined []byte) {
	for _, m := range messages {
		joined = protowire.AppendBytes(joined, m)
	}
	return joined
}

// Cut takes the first message off what [Delimit] has joined.
func Cut(joined []byte) (first Message, rest []byte, err error) {
	first, size := protowire.ConsumeBytes(joined)
	if size < 0 {
		return nil, nil, protowire.ParseError(size)
	}
	return first, joined[size:], nil
}
