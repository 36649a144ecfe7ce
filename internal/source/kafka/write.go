package kafka

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/data/vector"
	"github.com/virga/virga/internal/source"
)

// Writer sends rows to topics. It is data that package ship can carry.
type Writer struct {
	Properties map[string]string
	Topic      string // for all rows, unless it is empty
	// Places has where the columns key, value, topic, partition and headers are, or -1.
	Places [5]int
}

var wrongColumn = sqlerr.Condition{Name: "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", SQLState: "42K09"}

// NewWriter checks a write's options and columns. As in Spark, it has no use for columns of other names.
func NewWriter(given map[string]string, columns []types.Field) (Writer, error) {
	options, properties, err := splitOptions(given, "topic", "failOnDataLoss") // A write has no use for the latter, which programs share with their reads.
	if err != nil {
		return Writer{}, err
	}
	w, text := Writer{Properties: properties, Topic: strings.TrimSpace(options["topic"])}, []types.Type{types.String, types.Binary}
	for i, wanted := range []struct {
		name  string
		types []types.Type
	}{{"key", text}, {"value", text}, {"topic", text[:1]}, {"partition", []types.Type{types.Int}}, {"headers", []types.Type{headersType}}} {
		at := source.FieldNamed(columns, wanted.name)
		if w.Places[i] = at; at >= 0 && columns[at].Type.Kind != types.KindNull && !slices.ContainsFunc(wanted.types, columns[at].Type.Equal) {
			return w, wrongColumn.New("To be sent to Kafka, the column `%s` must be %s, and not %s. Cast it.", wanted.name, wanted.types[0].SQL(), columns[at].Type.SQL())
		}
	}
	switch {
	case w.Places[1] < 0:
		return w, option.Invalid.New("Rows that are sent to Kafka need a column `value`.")
	case w.Places[2] < 0 && w.Topic == "":
		return w, option.Invalid.New("Rows that are sent to Kafka need the option `topic`, or a column of that name.")
	}
	return w, nil
}

// Write returns once the brokers have the rows.
func (w Writer) Write(ctx context.Context, batch *vector.Batch) error {
	client, err := dial(w.Properties)
	if err != nil {
		return err
	}
	records := make([]Record, batch.Rows)
	for row := range records {
		var cells [len(w.Places)]any
		for i, at := range w.Places {
			if at >= 0 {
				cells[i] = batch.Columns[at].Get(row)
			}
		}
		if records[row], err = w.record(cells); err != nil {
			return err
		}
	}
	return explain(w.Properties, client.Produce(ctx, records))
}

var badRecord = sqlerr.Condition{Name: "KAFKA_INVALID_RECORD", SQLState: "22000"}

func (w Writer) record(cells [5]any) (Record, error) {
	topic, _ := cells[2].(string)
	r := Record{Key: bytesOf(cells[0]), Value: bytesOf(cells[1]), Partition: Partition{cmp.Or(w.Topic, topic), -1}}
	if r.Topic == "" {
		return r, badRecord.New("A row that is sent to Kafka has no topic. Give it one, or set the option `topic`.")
	}
	if number, isGiven := cells[3].(int32); isGiven {
		if r.Number = number; number < 0 {
			return r, badRecord.New("A row that is sent to Kafka has the partition %d. For any, give NULL.", number)
		}
	}
	headers, _ := cells[4].([]any)
	for _, boxed := range headers {
		header, _ := boxed.([]any)
		if header == nil || header[0] == nil {
			return r, badRecord.New("A row that is sent to Kafka has a header without a key.")
		}
		r.Headers = append(r.Headers, Header{header[0].(string), bytesOf(header[1])})
	}
	return r, nil
}

func bytesOf(boxed any) []byte {
	if text, ok := boxed.(string); ok {
		return append([]byte{}, text...)
	}
	return nil
}
