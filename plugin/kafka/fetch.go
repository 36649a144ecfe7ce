package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/virga/virga/internal/source/kafka"
)

// Fetch asks the leader itself. A consumer would keep a position, which tasks that share a client cannot.
func (c *client) Fetch(ctx context.Context, p kafka.Partition, offset int64) (records []kafka.Record, next int64, _ error) {
	var fetched kgo.FetchPartition
	err := c.retry(ctx, func(ctx context.Context) error {
		answer, err := c.fetch(ctx, p, offset)
		if err == nil {
			options := kgo.ProcessFetchPartitionOpts{Offset: offset, Topic: p.Topic, Partition: p.Number}
			if c.readsCommitted {
				options.IsolationLevel = kgo.ReadCommitted()
			}
			fetched, next = kgo.ProcessFetchPartition(options, answer, c.decompressor, nil)
			err = fetched.Err
		}
		if err != nil {
			c.leaders.Delete(p)
		}
		return err
	})
	if errors.Is(err, kerr.OffsetOutOfRange) {
		return nil, 0, kafka.ErrOutOfRange
	} else if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", p, err)
	}
	records = make([]kafka.Record, len(fetched.Records))
	for i, r := range fetched.Records {
		records[i] = kafka.Record{Partition: p, Key: r.Key, Value: r.Value, Offset: r.Offset, Time: r.Timestamp, TimeType: int32(r.Attrs.TimestampType())}
		for _, header := range r.Headers {
			records[i].Headers = append(records[i].Headers, kafka.Header(header))
		}
	}
	return records, next, nil
}

func (c *client) fetch(ctx context.Context, p kafka.Partition, offset int64) (*kmsg.FetchResponseTopicPartition, error) {
	const waitMillis = 200
	at, err := c.leaderOf(ctx, p)
	if err != nil {
		return nil, err
	}
	wanted := kmsg.NewFetchRequestTopicPartition()
	wanted.Partition, wanted.FetchOffset, wanted.PartitionMaxBytes = p.Number, offset, c.fetchBytes
	request := kmsg.NewPtrFetchRequest()
	request.MaxWaitMillis, request.MinBytes, request.MaxBytes, request.IsolationLevel = waitMillis, 1, c.fetchBytes, c.isolation()
	request.Topics = []kmsg.FetchRequestTopic{{Topic: p.Topic, TopicID: at.topic, Partitions: []kmsg.FetchRequestTopicPartition{wanted}}}
	response, err := request.RequestWith(ctx, c.Broker(int(at.broker)))
	switch {
	case err != nil:
		return nil, err
	case len(response.Topics) == 0 || len(response.Topics[0].Partitions) == 0:
		return nil, cmp.Or(kerr.ErrorForCode(response.ErrorCode), errors.New("the broker's answer is empty"))
	}
	return &response.Topics[0].Partitions[0], nil
}

func (c *client) leaderOf(ctx context.Context, p kafka.Partition) (place, error) {
	if known, ok := c.leaders.Load(p); ok {
		return known.(place), nil
	}
	topics, err := c.describe(ctx, []string{p.Topic})
	for _, topic := range topics {
		for _, partition := range topic.Partitions {
			if partition.Partition == p.Number && partition.Leader < 0 {
				return place{}, kerr.LeaderNotAvailable
			} else if partition.Partition == p.Number {
				c.leaders.Store(p, place{partition.Leader, topic.TopicID})
				return place{partition.Leader, topic.TopicID}, nil
			}
		}
	}
	return place{}, cmp.Or[error](err, kerr.OffsetOutOfRange) // The partition is gone, with all its offsets.
}
