package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
)

// Subscription is what a read's options say.
type Subscription struct {
	Name string
	// MostPerBatch bounds the offsets of a stream's batch, unless it is 0.
	MostPerBatch int64
	// Fewer than LeastPerBatch wait until MostDelay, such as 15m, has passed since the last batch.
	LeastPerBatch int64
	MostDelay     string
	reading
	options  option.Options
	topics   []string
	pattern  *regexp.Regexp
	assigned map[string][]int32
}

// reading is what tasks need of a Subscription.
type reading struct {
	Properties               map[string]string
	HasHeaders, ForgivesLoss bool
}

// consumerTuning is the options that suit Spark's consumers to a cluster, and change no row. Here there are none, and partitions are cut to suit the cores.
var consumerTuning = []string{"minPartitions", "maxRecordsPerPartition", "groupIdPrefix", "kafkaConsumer.pollTimeoutMs", "fetchOffset.numRetries", "fetchOffset.retryIntervalMs"}

// Subscribe reads the options of a stream, or of a table that ends. It does not connect.
func Subscribe(given map[string]string, schema []types.Field, isStream bool) (*Subscription, error) {
	known := append([]string{
		"subscribe", "subscribePattern", "assign", "startingOffsets", "startingTimestamp", "startingOffsetsByTimestamp", "startingOffsetsByTimestampStrategy", "failOnDataLoss", "includeHeaders",
	}, consumerTuning...)
	if isStream {
		known = append(known, "maxOffsetsPerTrigger", "minOffsetsPerTrigger", "maxTriggerDelay")
	} else {
		known = append(known, "endingOffsets", "endingTimestamp", "endingOffsetsByTimestamp")
	}
	options, properties, err := splitOptions(given, known...)
	if err != nil {
		return nil, err
	}
	if schema != nil {
		return nil, sqlerr.Unsupported.New("Kafka's records have their own columns, so a read takes no schema.")
	}
	o := option.Reader{Options: options}
	s := &Subscription{options: options, reading: reading{properties, o.Bool("includeHeaders", false), !o.Bool("failOnDataLoss", true)}}
	o.OneOf("startingOffsetsByTimestampStrategy", "latest")
	if s.LeastPerBatch = int64(o.Count("minOffsetsPerTrigger", 0)); o.Has("maxOffsetsPerTrigger") {
		s.MostPerBatch = int64(o.Count("maxOffsetsPerTrigger", int(max(s.LeastPerBatch, 1))))
	}
	s.MostDelay = o.Text("maxTriggerDelay", "15m")
	return s, cmp.Or(o.Err, s.readTopics())
}

func (s *Subscription) readTopics() (err error) {
	chosen := slices.DeleteFunc([]string{"subscribe", "subscribePattern", "assign"}, func(name string) bool { return !s.options.Has(name) })
	if len(chosen) != 1 {
		return option.Invalid.New("A read from Kafka needs exactly one of the options `subscribe`, `subscribePattern` and `assign`.")
	}
	switch text := s.options[chosen[0]]; chosen[0] {
	case "subscribe":
		s.topics = slices.Compact(slices.Sorted(strings.FieldsSeq(strings.ReplaceAll(text, ",", " "))))
		s.Name = fmt.Sprintf("Kafka[Subscribe[%s]]", strings.Join(s.topics, ", "))
	case "assign":
		err = json.Unmarshal([]byte(text), &s.assigned)
		s.topics, s.Name = slices.Sorted(maps.Keys(s.assigned)), fmt.Sprintf("Kafka[Assign[%s]]", strings.TrimPrefix(fmt.Sprint(s.assigned), "map"))
	default:
		s.pattern, err = regexp.Compile("^(?:" + text + ")$")
		s.Name = fmt.Sprintf("Kafka[SubscribePattern[%s]]", text)
	}
	if err == nil && s.pattern == nil && len(s.topics) == 0 {
		err = errors.New("it names no topic")
	}
	if err != nil {
		return option.Invalid.New("The option `%s` cannot be read: %w.", chosen[0], err)
	}
	return nil
}

// Ends returns the first offset of each partition that there is now, and the one after its last.
func (s *Subscription) Ends(ctx context.Context) (first, end Offsets, _ error) {
	client, err := dial(s.Properties)
	if err != nil {
		return nil, nil, err
	}
	counts, err := client.Topics(ctx, s.topics)
	first, end = Offsets{}, Offsets{}
	for topic, count := range counts {
		for number := range count {
			if (s.pattern == nil || s.pattern.MatchString(topic)) && (s.assigned == nil || slices.Contains(s.assigned[topic], number)) {
				first.Set(Partition{topic, number}, Earliest)
				end.Set(Partition{topic, number}, Latest)
			}
		}
	}
	if err == nil {
		first, err = client.OffsetsAt(ctx, first)
	}
	if err == nil {
		end, err = client.OffsetsAt(ctx, end)
	}
	return first, end, explain(s.Properties, err)
}

// Start returns where a new read begins. Unless the options say, that is Earliest or Latest.
func (s *Subscription) Start(ctx context.Context, byDefault int64) (Offsets, error) {
	return s.bound(ctx, "starting", byDefault)
}

func (s *Subscription) bound(ctx context.Context, side string, byDefault int64) (Offsets, error) {
	first, end, err := s.Ends(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.checkFound(end); err != nil {
		return nil, err
	}
	wanted, areTimes, err := s.wanted(side, end, byDefault)
	if areTimes && err == nil {
		client, _ := dial(s.Properties) // Ends has done the same.
		wanted, err = client.OffsetsAt(ctx, wanted)
	}
	for p, offset := range wanted.All() {
		if ends := map[int64]Offsets{Earliest: first, Latest: end}[offset]; ends != nil {
			wanted.Set(p, ends[p.Topic][p.Number])
		} else if last, _ := end.Get(p); offset > last && side == "ending" {
			wanted.Set(p, last)
			err = cmp.Or(err, s.Lost("END_OFFSET_DOES_NOT_EXIST", "The records up to offset %d of %s are not there: it ends at %d.", offset, p, last))
		}
	}
	return wanted, explain(s.Properties, err)
}

func (s *Subscription) checkFound(found Offsets) error {
	for _, topic := range s.topics {
		for _, number := range s.assigned[topic] {
			if _, ok := found.Get(Partition{topic, number}); !ok {
				return option.Invalid.New("Kafka at %s has no %s.", s.Properties[serversProperty], Partition{topic, number})
			}
		}
		if found[topic] == nil {
			return option.Invalid.New("Kafka at %s has no topic %s. Create it first, or use `subscribePattern`.", s.Properties[serversProperty], topic)
		}
	}
	return nil
}

// wanted returns the offsets, or else the times, that the options give to one side of all partitions.
func (s *Subscription) wanted(side string, all Offsets, byDefault int64) (wanted Offsets, areTimes bool, err error) {
	name := side + "Offsets"
	for _, timed := range []string{side + "OffsetsByTimestamp", side + "Timestamp"} {
		if s.options.Has(timed) {
			name, areTimes = timed, true
		}
	}
	text, same := strings.TrimSpace(s.options[name]), byDefault
	switch {
	case strings.HasPrefix(text, "{"):
		if err = json.Unmarshal([]byte(text), &wanted); err == nil {
			err = sameParts(wanted, all)
		}
	case areTimes:
		same, err = strconv.ParseInt(text, 10, 64)
	case strings.EqualFold(text, "earliest"):
		same = Earliest
	case strings.EqualFold(text, "latest"):
		same = Latest
	case s.options.Has(name):
		err = errors.New(`it must be earliest, latest, or such as {"topic":{"0":23}}`)
	}
	if err != nil {
		return nil, false, option.Invalid.New("The option `%s` cannot be used: %w.", name, err)
	}
	if wanted == nil {
		wanted = Offsets{}
		for p := range all.All() {
			wanted.Set(p, same)
		}
	}
	return wanted, areTimes, nil
}

func sameParts(given, all Offsets) error {
	for p := range all.All() {
		if _, ok := given.Get(p); !ok {
			return fmt.Errorf("it lacks %s; give -2 for its earliest offset, or -1 for its latest", p)
		}
	}
	for p, offset := range given.All() {
		if _, ok := all.Get(p); !ok {
			return fmt.Errorf("%s is not among those that are read", p)
		} else if offset < Earliest {
			return fmt.Errorf("%s has the offset %d", p, offset)
		}
	}
	return nil
}

// Lost returns the error for records that can no longer be read, or nil if the options forgive that.
func (r reading) Lost(kind, format string, args ...any) error {
	if r.ForgivesLoss {
		return nil
	}
	return sqlerr.Condition{Name: "KAFKA_DATA_LOSS." + kind, SQLState: "22000"}.New(
		"%s They may have aged out, or their topic may have been deleted. To go on without them, set the option `failOnDataLoss` to false.", fmt.Sprintf(format, args...))
}

// CheckHeld is Lost for an offset that lies outside its partition's ends.
func (r reading) CheckHeld(p Partition, offset, first, end int64) error {
	switch {
	case offset < first:
		return r.Lost("START_OFFSET_RESET", "The records from offset %d to %d of %s are gone.", offset, first-1, p)
	case offset > end:
		return r.Lost("PARTITION_OFFSET_CHANGED", "The records before offset %d of %s are gone: it now ends at %d.", offset, p, end)
	}
	return nil
}
