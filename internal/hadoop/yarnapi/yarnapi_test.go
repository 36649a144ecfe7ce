package yarnapi

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/virga/virga/internal/hadoop"
)

func TestAddresses(t *testing.T) {
	for settings, want := range map[string]string{
		"":                               "[localhost:8032]",
		"hostname=a":                     "[a:8032]",
		"hostname=a address=b:1":         "[b:1]",
		"address=[::1]":                  "[[::1]:8032]",
		"ha.rm-ids=x,y hostname=a":       "[a:8032]",
		"ha.enabled=true":                "no yarn.resourcemanager.ha.rm-ids",
		"ha.enabled=true ha.rm-ids=x":    "neither yarn.resourcemanager.hostname.x nor yarn.resourcemanager.address.x",
		"connect.max-wait.ms=a-long-way": "must be a number",
		"ha.enabled=TRUE ha.rm-ids=x,y hostname.x=a hostname.y=b address.y=c:1": "[a:8032 c:1]",
	} {
		site := hadoop.Site{}
		for setting := range strings.FieldsSeq(settings) {
			key, value, _ := strings.Cut(setting, "=")
			site[keys+key] = value
		}
		client, err := NewClient(site)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(client.addresses)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s; want %s", settings, got, want)
		}
	}
}

func TestEachFaultIsNamed(t *testing.T) {
	site := hadoop.Site{keys + "ha.enabled": "true", keys + "ha.rm-ids": "x,y", keys + "connect.max-wait.ms": "0"}
	for _, id := range []string{"x", "y"} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = listener.Close() })
		site[keys+"address."+id] = listener.Addr().String()
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_ = conn.Close()
			}
		}()
	}
	client, err := NewClient(site)
	if err == nil {
		_, _, err = client.NewApplication(t.Context())
	}
	if got := fmt.Sprint(err); !strings.HasPrefix(got, "cannot reach the ResourceManager at "+site[keys+"address.x"]) || !strings.Contains(got, "or at "+site[keys+"address.y"]) {
		t.Error("got", got)
	}
}

func TestIDs(t *testing.T) {
	id, err := ParseApplicationID("application_1767225600000_0012")
	if err != nil || id.String() != "application_1767225600000_0012" {
		t.Error("got", id, err)
	}
	if got := containerIDOf(ContainerID{id, 2, 17<<40 + 5}.encode()).String(); got != "container_e17_1767225600000_0012_02_000005" {
		t.Error("got", got)
	}
	for _, bad := range []string{"", "application_1", "application_1_2/..", "application_1_99999999999"} {
		if _, err := ParseApplicationID(bad); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
}
