// Package zookeepertest runs Debian's ZooKeeper for tests.
package zookeepertest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

const jar = "/usr/share/java/zookeeper.jar"

// Command returns the arguments that run a server at an address. It grants no session a longer time-out than the one given.
func Command(t *testing.T, address string, timeout time.Duration) []string {
	if _, err := os.Stat(jar); err != nil {
		t.Fatal("this test needs ZooKeeper, which make services installs:", err)
	}
	dir := t.TempDir()
	host, port, _ := net.SplitHostPort(address)
	config := fmt.Appendf(nil, "tickTime=100\nmaxSessionTimeout=%d\ndataDir=%s\nclientPortAddress=%s\nclientPort=%s\nadmin.enableServer=false\nforceSync=no\n",
		timeout.Milliseconds(), dir, host, port)
	if err := os.WriteFile(filepath.Join(dir, "zoo.cfg"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	// It starts soon, leaves no file in /tmp, and asks no name server.
	return []string{
		"java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djdk.net.hosts.file=" + os.DevNull,
		"-cp", jar + ":/usr/share/java/slf4j-simple.jar", "org.apache.zookeeper.server.ZooKeeperServerMain", filepath.Join(dir, "zoo.cfg"),
	}
}
