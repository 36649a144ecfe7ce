package kafka

import (
	"fmt"
	"strings"
	"testing"
)

func TestProperties(t *testing.T) {
	for _, c := range []struct{ given, want string }{
		{"group.id=etl session.timeout.ms=60000 max.poll.records=500 retries=3 enable.idempotence=true", "<nil>"},
		{"enable.idempotence=false", "<nil>"},
		{"enable.idempotence=true acks=1", "needs kafka.acks to be all"},
		{"auto.offset.reset=earliest", "kafka.auto.offset.reset is not supported"},
	} {
		given := map[string]string{"bootstrap.servers": "127.0.0.1:1"}
		for pair := range strings.FieldsSeq(c.given) {
			name, value, _ := strings.Cut(pair, "=")
			given[name] = value
		}
		client, err := newClient(given)
		if err == nil {
			client.Close()
		}
		if !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %s", c.given, err, c.want)
		}
	}
}
