package feed

import (
	"context"
	"encoding/json"
	"time"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/source/kafka"
	"github.com/virga/virga/internal/sql/ast"
)

// topics gives the records of Kafka's partitions. It keeps their offsets itself, and joins no group.
type topics struct {
	*kafka.Subscription
	position  kafka.Offsets
	bound     kafka.Offsets // or nil
	given     time.Time     // when the last piece was
	mostDelay time.Duration
}

// topicsPiece has the ranges to read, and the position after them.
type topicsPiece struct {
	From kafka.Offsets `json:"from"`
	To   kafka.Offsets `json:"to"`
}

func newTopics(read *ast.Files) (Feed, error) {
	s, err := kafka.Subscribe(read.Options, nil, true)
	if err != nil {
		return nil, err
	}
	delay, err := conf.Duration(s.MostDelay)
	if err != nil {
		return nil, option.Invalid.New("The option `maxTriggerDelay` must be a time such as 15m, but is '%s'.", s.MostDelay)
	}
	return &topics{Subscription: s, mostDelay: delay}, nil
}

func (t *topics) Name() string { return t.Subscription.Name }

func (t *topics) Start(ctx context.Context, position json.RawMessage) (err error) {
	if position == nil {
		t.position, err = t.Subscription.Start(ctx, kafka.Latest)
		return err
	}
	return decode(position, &t.position)
}

func (t *topics) Bound(ctx context.Context) (err error) {
	_, t.bound, err = t.Ends(ctx)
	return err
}

func (t *topics) Next(ctx context.Context, isWhole bool) (any, error) {
	firsts, ends, err := t.Ends(ctx)
	if err != nil {
		return nil, err
	}
	for p := range t.position.All() {
		if _, isThere := ends.Get(p); !isThere {
			if err := t.Lost("PARTITIONS_DELETED", "The records of %s are gone, with the partition itself.", p); err != nil {
				return nil, err
			}
		}
	}
	piece, total := topicsPiece{kafka.Offsets{}, kafka.Offsets{}}, int64(0)
	for p, end := range ends.All() {
		first, _ := firsts.Get(p)
		from, _ := t.position.Get(p) // A new partition is read from its start.
		if err := t.CheckHeld(p, from, first, end); err != nil {
			return nil, err
		}
		if from < first || from > end {
			from = first
		}
		if t.bound != nil {
			bound, _ := t.bound.Get(p)
			end = max(min(end, bound), from)
		}
		piece.From.Set(p, from)
		piece.To.Set(p, end)
		total += end - from
	}
	if total == 0 || total < t.LeastPerBatch && t.bound == nil && time.Since(t.given) < t.mostDelay {
		return nil, nil
	}
	t.given = time.Now()
	if !isWhole && t.MostPerBatch > 0 && total > t.MostPerBatch {
		piece.shrink(float64(t.MostPerBatch) / float64(total))
	}
	return piece, nil
}

// shrink keeps a share of each range, and at least one offset of it.
func (p topicsPiece) shrink(share float64) {
	for partition, from := range p.From.All() {
		to, _ := p.To.Get(partition)
		p.To.Set(partition, min(from+max(int64(share*float64(to-from)+1e-6), 1), to))
	}
}

func (t *topics) Rows(_ context.Context, stored json.RawMessage) (ast.Relation, error) {
	var piece topicsPiece
	if err := decode(stored, &piece); err != nil {
		return nil, err
	}
	var ranges []kafka.Range
	for p, from := range piece.From.All() {
		to, _ := piece.To.Get(p)
		ranges = append(ranges, kafka.Range{Partition: p, From: from, To: to})
	}
	table, err := t.Table(ranges)
	return &ast.Rows{Name: "kafka", Table: table, Partitions: 1}, err
}

func (t *topics) Advance(stored json.RawMessage) error {
	var piece topicsPiece
	err := decode(stored, &piece)
	t.position = piece.To
	return err
}

func (t *topics) Position() any { return t.position }
func (t *topics) Offset() any   { return t.position }
func (*topics) Close()          {}
