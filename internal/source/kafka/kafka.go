// Package kafka reads and writes the topics of Apache Kafka, with Spark's options and columns. A plug-in brings the client.
package kafka

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
)

// Format is the name by which programs ask for it.
const Format = "kafka"

// Partition is one of a topic's.
type Partition struct {
	Topic  string
	Number int32
}

func (p Partition) String() string {
	return fmt.Sprintf("partition %d of the topic %s", p.Number, p.Topic)
}

// Offsets has one for each of some partitions. Its JSON is Spark's, as in {"topic":{"0":23}}.
type Offsets map[string]map[int32]int64

// The offsets, and the times, that stand for the ends of a partition.
const (
	Latest   = -1
	Earliest = -2
)

// Get returns a partition's offset.
func (o Offsets) Get(p Partition) (offset int64, ok bool) {
	offset, ok = o[p.Topic][p.Number]
	return offset, ok
}

// Set changes it.
func (o Offsets) Set(p Partition, offset int64) {
	if o[p.Topic] == nil {
		o[p.Topic] = map[int32]int64{}
	}
	o[p.Topic][p.Number] = offset
}

// All yields the partitions in order.
func (o Offsets) All() iter.Seq2[Partition, int64] {
	return func(yield func(Partition, int64) bool) {
		for _, topic := range slices.Sorted(maps.Keys(o)) {
			for _, number := range slices.Sorted(maps.Keys(o[topic])) {
				if !yield(Partition{topic, number}, o[topic][number]) {
					return
				}
			}
		}
	}
}

// Record is a message. A nil key or value is NULL.
type Record struct {
	Partition  // whose number is negative for a record that may go to any
	Key, Value []byte
	Headers    []Header
	Offset     int64
	Time       time.Time
	TimeType   int32
}

// Header is one of a record's.
type Header struct {
	Key   string
	Value []byte
}

// Client talks to one cluster. It is safe for concurrent use, and is never closed.
type Client interface {
	// Topics returns how many partitions each of some topics has, or of all for nil. It leaves out those that do not exist.
	Topics(ctx context.Context, names []string) (map[string]int32, error)
	// OffsetsAt returns, for each partition's time in milliseconds, the first offset from then on, or Latest if there is none.
	OffsetsAt(ctx context.Context, times Offsets) (Offsets, error)
	// Fetch returns some records from an offset on, and the offset after them, or ErrOutOfRange.
	Fetch(ctx context.Context, p Partition, offset int64) (records []Record, next int64, err error)
	// Produce returns once the brokers have the records.
	Produce(ctx context.Context, records []Record) error
}

// ErrOutOfRange says that a partition does not have an offset.
var ErrOutOfRange = errors.New("the offset is out of range")

// Dial is set by the plug-in. It returns the client that has some of Kafka's properties, without their prefix.
var Dial func(properties map[string]string) (Client, error)

// The failure's SQLSTATE is that of a system's, so a task that meets it runs again.
var failed = sqlerr.Condition{Name: "KAFKA_ERROR", SQLState: "58000"}

const propertyPrefix, serversProperty = "kafka.", "bootstrap.servers"

// splitOptions parts the client's properties from the options that Spark itself reads.
func splitOptions(given map[string]string, known ...string) (own option.Options, properties map[string]string, err error) {
	rest, properties := map[string]string{}, map[string]string{}
	for key, value := range given {
		if property, ok := strings.CutPrefix(key, propertyPrefix); ok {
			properties[property] = value
		} else {
			rest[key] = value
		}
	}
	if own, err = option.New("Kafka", rest, known...); err == nil && properties[serversProperty] == "" {
		err = option.Invalid.New("The format `kafka` needs the option `%s`.", propertyPrefix+serversProperty)
	}
	if err == nil {
		_, err = dial(properties) // It checks the properties, and connects only when it is used.
	}
	return own, properties, err
}

func dial(properties map[string]string) (Client, error) {
	if Dial == nil {
		return nil, sqlerr.Unsupported.New("The format `kafka` needs a plug-in. Add to the program: import _ \"github.com/virga/virga/plugin/kafka\"")
	}
	client, err := Dial(properties)
	if err != nil {
		return nil, option.Invalid.New("Kafka's options cannot be used: %w.", err)
	}
	return client, nil
}

func explain(properties map[string]string, err error) error {
	if _, isExplained := errors.AsType[*sqlerr.Error](err); err == nil || isExplained || errors.Is(err, context.Canceled) {
		return err
	}
	return failed.New("Kafka at %s has failed: %w.", properties[serversProperty], err)
}
