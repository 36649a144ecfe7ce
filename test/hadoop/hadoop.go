// Package hadoop starts Hadoop's servers for tests, from the jars that make integration fetches.
package hadoop

import (
	"os/exec"
	"path/filepath"
)

// Command returns that of Cluster.java, for a test in a folder beside this one. It keeps its files under scratch, and reads the settings there.
func Command(scratch, hdfsPort string, more ...string) (*exec.Cmd, error) {
	root, err := filepath.Abs("../..")
	command := exec.Command("java", append([]string{
		"-Xmx768m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Djava.io.tmpdir=" + scratch,
		"-cp", scratch + ":" + root + "/test/hadoop:" + root + "/.cache/services/hadoop/*", root + "/test/hadoop/Cluster.java", scratch + "/hadoop", hdfsPort,
	}, more...)...)
	command.Dir = scratch
	return command, err
}
