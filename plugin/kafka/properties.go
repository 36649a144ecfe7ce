package kafka

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/virga/virga/internal/conf"
)

// settings are those that virga's own requests heed.
type settings struct {
	timeout        time.Duration
	fetchBytes     int32
	readsCommitted bool
}

func (s settings) isolation() int8 {
	if s.readsCommitted {
		return 1
	}
	return 0
}

// properties is those of Kafka's client that are yet to be read, and the first fault in the others.
type properties struct {
	unread map[string]string
	known  []string
	err    error
}

func (p *properties) text(name, byDefault string) string {
	defer delete(p.unread, name)
	p.known = append(p.known, name)
	return cmp.Or(strings.TrimSpace(p.unread[name]), byDefault)
}

func (p *properties) refuse(format string, args ...any) {
	p.err = cmp.Or(p.err, fmt.Errorf(format, args...))
}

// choice returns one of some words, the first by default.
func (p *properties) choice(name string, words ...string) string {
	word, err := conf.Choice(words...)(p.text(name, words[0]))
	if err != nil {
		p.refuse("kafka.%s: %w", name, err)
	}
	return word
}

func (p *properties) number(name string, byDefault int) int32 {
	n, err := conf.Int(0, math.MaxInt32)(p.text(name, strconv.Itoa(byDefault)))
	if err != nil {
		p.refuse("kafka.%s: %w", name, err)
	}
	return int32(n)
}

func (p *properties) millis(name string, byDefault int) time.Duration {
	return time.Duration(p.number(name, byDefault)) * time.Millisecond
}

// javaTuning is the properties of a consumer's group, which is never joined, and those that tune Java's client. None changes a record.
var javaTuning = strings.Fields(`group.id session.timeout.ms heartbeat.interval.ms max.poll.interval.ms max.poll.records
	fetch.min.bytes fetch.max.bytes fetch.max.wait.ms receive.buffer.bytes send.buffer.bytes batch.size buffer.memory max.block.ms
	max.in.flight.requests.per.connection retries retry.backoff.ms delivery.timeout.ms reconnect.backoff.ms reconnect.backoff.max.ms
	metadata.max.age.ms connections.max.idle.ms client.dns.lookup`)

func newClient(given map[string]string) (*client, error) {
	p := &properties{unread: maps.Clone(given)}
	c := &client{decompressor: kgo.DefaultDecompressor(), settings: settings{
		timeout: p.millis("default.api.timeout.ms", 30_000), fetchBytes: p.number("max.partition.fetch.bytes", 1<<20),
		readsCommitted: p.choice("isolation.level", "read_uncommitted", "read_committed") == "read_committed",
	}}
	codecs := map[string]kgo.CompressionCodec{"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression()}
	options := append(p.security(),
		kgo.SeedBrokers(strings.Fields(strings.ReplaceAll(p.text("bootstrap.servers", ""), ",", " "))...), kgo.ClientID(p.text("client.id", "virga")),
		kgo.RequestTimeoutOverhead(p.millis("request.timeout.ms", 30_000)), kgo.RequestRetries(0),
		kgo.AllowAutoTopicCreation(), kgo.RecordPartitioner(partitioner{}), kgo.RecordDeliveryTimeout(max(c.timeout, time.Second)),
		kgo.ProducerLinger(p.millis("linger.ms", 0)), kgo.ProducerBatchMaxBytes(p.number("max.request.size", 1_000_012)),
		kgo.ProducerBatchCompression(codecs[p.choice("compression.type", "none", "gzip", "snappy", "lz4", "zstd")]),
	)
	idempotence := p.choice("enable.idempotence", "", "true", "false")
	switch acks := p.choice("acks", "all", "-1", "1"); {
	case acks == "1" && idempotence == "true":
		p.refuse("kafka.enable.idempotence needs kafka.acks to be all")
	case acks == "1":
		options = append(options, kgo.RequiredAcks(kgo.LeaderAck()), kgo.DisableIdempotentWrite())
	case idempotence == "false":
		options = append(options, kgo.DisableIdempotentWrite())
	}
	for _, name := range javaTuning {
		delete(p.unread, name)
	}
	for _, name := range slices.Sorted(maps.Keys(p.unread)) {
		p.refuse("kafka.%s is not supported; the properties are %s", name, strings.Join(slices.Sorted(slices.Values(p.known)), ", "))
	}
	if p.err == nil {
		c.Client, p.err = kgo.NewClient(options...)
	}
	return c, p.err
}

func (p *properties) security() (options []kgo.Opt) {
	protocol := p.choice("security.protocol", "PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
	if strings.HasSuffix(protocol, "SSL") {
		options = append(options, kgo.DialTLSConfig(p.tls()))
	}
	if strings.HasPrefix(protocol, "SASL") {
		options = append(options, kgo.SASL(p.mechanism()))
	}
	for _, name := range slices.Sorted(maps.Keys(p.unread)) {
		if strings.HasPrefix(name, "ssl.") && !strings.HasSuffix(protocol, "SSL") || strings.HasPrefix(name, "sasl.") && !strings.HasPrefix(protocol, "SASL") {
			p.refuse("kafka.%s has no effect while kafka.security.protocol is %s", name, protocol)
		}
	}
	return options
}

func (p *properties) mechanism() sasl.Mechanism {
	login := map[string]string{}
	for _, pair := range regexp.MustCompile(`(\w+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|([^\s;]+))`).FindAllStringSubmatch(p.text("sasl.jaas.config", ""), -1) {
		login[pair[1]] = strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(pair[2]) + pair[3] + pair[4]
	}
	mechanism, user, password := p.choice("sasl.mechanism", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"), login["username"], login["password"]
	switch {
	case user == "":
		p.refuse("kafka.sasl.jaas.config must have a username and a password")
	case mechanism == "SCRAM-SHA-256":
		return scram.Auth{User: user, Pass: password}.AsSha256Mechanism()
	case mechanism == "SCRAM-SHA-512":
		return scram.Auth{User: user, Pass: password}.AsSha512Mechanism()
	}
	return plain.Auth{User: user, Pass: password}.AsMechanism()
}

func (p *properties) tls() *tls.Config {
	config := &tls.Config{}
	p.choice("ssl.endpoint.identification.algorithm", "https")
	if trusted := p.pem("truststore", "certificates"); trusted != nil {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(trusted) {
			p.refuse("the trust store has no certificate in PEM")
		}
	}
	if own := p.pem("keystore", "certificate.chain", "key"); own != nil {
		certificate, err := tls.X509KeyPair(own, own)
		if config.Certificates = append(config.Certificates, certificate); err != nil {
			p.refuse("the key store must have a certificate and an unencrypted key in PEM: %w", err)
		}
	}
	return config
}

// pem returns a store's text, from its file or from some properties, or nil.
func (p *properties) pem(store string, parts ...string) (text []byte) {
	p.choice("ssl."+store+".type", "PEM")
	if path := p.text("ssl."+store+".location", ""); path != "" {
		var err error
		if text, err = os.ReadFile(path); err != nil {
			p.refuse("kafka.ssl.%s.location: %w", store, err)
		}
	}
	for _, part := range parts {
		if inline := p.text("ssl."+store+"."+part, ""); inline != "" {
			text = append(text, "\n"+inline...)
		}
	}
	return text
}
