package kafka

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/memory"
	"github.com/virga/virga/internal/ship"
	"github.com/virga/virga/internal/source"
)

const (
	offsetsPerSplit = 1 << 16
	// patience is how long a read waits for offsets that a partition has had.
	patience = 2 * time.Minute
)

// Range is some offsets of a partition, without To.
type Range struct {
	Partition
	From, To int64
}

// code is a table's Spec.Code.
type code struct {
	Reading reading
	Ranges  []Range
}

func init() { ship.Register(code{}) }

var headersType = types.Array(types.Struct(field("key", types.String), field("value", types.Binary)), true)

func field(name string, t types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

func (r reading) schema() []types.Field {
	schema := []types.Field{
		field("key", types.Binary), field("value", types.Binary), field("topic", types.String), field("partition", types.Int),
		field("offset", types.Long), field("timestamp", types.Timestamp), field("timestampType", types.Int),
	}
	if r.HasHeaders {
		schema = append(schema, field("headers", headersType))
	}
	return schema
}

// Discover returns the table of what a read's options ask for now.
func Discover(ctx context.Context, options map[string]string, schema []types.Field) (source.Table, error) {
	s, err := Subscribe(options, schema, false)
	if err != nil {
		return nil, err
	}
	starts, err := s.Start(ctx, Earliest)
	if err != nil {
		return nil, err
	}
	ends, err := s.bound(ctx, "ending", Latest)
	if err != nil {
		return nil, err
	}
	var ranges []Range
	for p, start := range starts.All() {
		end, _ := ends.Get(p)
		if ranges = append(ranges, Range{p, start, end}); start > end {
			return nil, option.Invalid.New("The read of %s would start at offset %d, after its end at %d.", p, start, end)
		}
	}
	return s.Table(ranges)
}

// Table returns the table of some ranges.
func (s *Subscription) Table(ranges []Range) (source.Table, error) {
	t := &table{code: code{s.reading, ranges}}
	encoded, err := ship.Marshal(t.code)
	t.spec = source.Spec{Format: Format, Path: s.Name, Schema: s.schema(), Code: encoded, Produced: []int64{0}}
	for _, r := range ranges {
		t.spec.Produced[0] += r.To - r.From
	}
	return t, err
}

// Open returns the table of a Spec.
func Open(spec source.Spec) (source.Table, error) {
	decoded, err := ship.Unmarshal(spec.Code)
	c, _ := decoded.(code)
	return &table{spec, c}, err
}

type table struct {
	spec source.Spec
	code
}

func (t *table) Spec() source.Spec             { return t.spec }
func (t *table) Statistics() source.Statistics { return source.Statistics{Rows: t.spec.Produced[0]} }

func (t *table) Splits([]source.Bound) (splits []source.Split) {
	for i, r := range t.Ranges {
		step := max(offsetsPerSplit, (r.To-r.From)/1024)
		for start := r.From; start < r.To; start += min(step, r.To-start) {
			splits = append(splits, source.Split{File: i, Start: start, End: start + min(step, r.To-start)})
		}
	}
	return splits
}

func (t *table) NewReader(request source.Request, _ *memory.Account) source.Reader {
	batch := vector.NewBatch(nil, types.Of(t.spec.Schema))
	return source.NewBatchReader(request, func(ctx context.Context, split source.Split, yield func(*vector.Batch) bool) error {
		err := t.read(ctx, Range{t.Ranges[split.File].Partition, split.Start, split.End}, func(records []Record) bool {
			for some := range slices.Chunk(records, vector.BatchSize) {
				batch.Reset(len(some))
				for _, column := range request.Columns {
					fill(batch.Columns[column], t.spec.Schema[column].Name, some)
				}
				if !yield(batch) {
					return false
				}
			}
			return true
		})
		return explain(t.Reading.Properties, err)
	})
}

func (t *table) read(ctx context.Context, r Range, yield func([]Record) bool) error {
	client, err := dial(t.Reading.Properties)
	for moved := time.Now(); err == nil && r.From < r.To; {
		var records []Record
		var next int64
		if records, next, err = client.Fetch(ctx, r.Partition, r.From); errors.Is(err, ErrOutOfRange) {
			next, err = t.skipLoss(ctx, client, r)
		}
		if !yield(slices.DeleteFunc(records, func(record Record) bool { return record.Offset < r.From || record.Offset >= r.To })) {
			break
		}
		if next > r.From {
			r.From, moved = next, time.Now()
		} else if err == nil && time.Since(moved) > patience {
			return t.Reading.Lost("COULD_NOT_READ_OFFSET_RANGE", "The records from offset %d to %d of %s have not come for %v.", r.From, r.To-1, r.Partition, patience)
		}
	}
	return err
}

// skipLoss returns where a range goes on whose start is gone.
func (t *table) skipLoss(ctx context.Context, client Client, r Range) (int64, error) {
	var ends [2]int64
	for i, end := range []int64{Earliest, Latest} {
		found, err := client.OffsetsAt(ctx, Offsets{r.Topic: {r.Number: end}})
		if err != nil {
			return 0, err
		}
		ends[i], _ = found.Get(r.Partition)
	}
	err := t.Reading.CheckHeld(r.Partition, r.From, ends[0], ends[1])
	if r.From > ends[1] {
		return r.To, err
	}
	return ends[0], err
}

func fill(v *vector.Vector, name string, records []Record) {
	for row := range records {
		switch r := &records[row]; name {
		case "key":
			setBytes(v, row, r.Key)
		case "value":
			setBytes(v, row, r.Value)
		case "topic":
			vector.Values[vector.View](v)[row] = v.Heap.AddString(r.Topic)
		case "partition":
			vector.Values[int32](v)[row] = r.Number
		case "offset":
			vector.Values[int64](v)[row] = r.Offset
		case "timestamp":
			vector.Values[int64](v)[row] = r.Time.UnixMicro()
		case "timestampType":
			vector.Values[int32](v)[row] = r.TimeType
		default:
			v.Set(row, boxedHeaders(r.Headers))
		}
	}
}

func setBytes(v *vector.Vector, row int, value []byte) {
	if vector.Values[vector.View](v)[row] = v.Heap.Add(value); value == nil {
		v.SetNull(row)
	}
}

func boxedHeaders(headers []Header) any {
	if len(headers) == 0 {
		return nil
	}
	boxed := make([]any, len(headers))
	for i, header := range headers {
		if boxed[i] = ([]any{header.Key, string(header.Value)}); header.Value == nil {
			boxed[i] = []any{header.Key, nil}
		}
	}
	return boxed
}
