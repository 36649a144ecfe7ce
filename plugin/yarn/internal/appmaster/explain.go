package appmaster

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/virga/virga/internal/conf"
	"github.com/virga/virga/internal/hadoop/yarnapi"
)

func explain(container yarnapi.Container, end yarnapi.End) *End {
	it, why := fmt.Sprintf("%v on %s", container.ID, container.Node), Brief(end.Diagnostics)
	switch end.Status {
	case 0:
		return &End{Cause: it + " has ended"}
	case yarnapi.Preempted:
		return &End{"YARN has preempted " + it, Preempted}
	case yarnapi.OverVirtualMemory:
		return &End{why + ". Raise spark.executor.memoryOverhead, or have yarn.nodemanager.vmem-check-enabled turned off: Go reserves far more than it uses", OutOfMemory}
	case yarnapi.OverPhysicalMemory:
		return &End{why + ". Raise spark.executor.memory, or spark.executor.memoryOverhead if Python or a Go function needs the room", OutOfMemory}
	}
	return &End{Cause: strings.TrimSuffix(fmt.Sprintf("%s has ended with the status %d: %s", it, end.Status, why), ": ")}
}

const maxBriefRunes = 1000

// noise is what YARN puts around a cause: times, headings of logs, Java's stacks, trees of processes and advice.
var noise = regexp.MustCompile(`(?m)\[\d{4}-\d\d-\d\d [\d:.]+\]|^(Container id:|Exit code:|Last \d+ bytes of|Dump of the process-tree|For more detailed output|\s+at |\s*\|- ).*|` +
	`(Exception from container-launch|Container exited with a non-zero exit code).*|Failing this attempt\.Diagnostics:|\. Failing the application\.`)

// Brief returns diagnostics on one line, without repeats and without secrets.
func Brief(diagnostics string) string {
	var lines []string
	for line := range strings.Lines(noise.ReplaceAllString(diagnostics, "")) {
		if line = strings.Trim(line, ". \t\r\n"); line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	text := []rune(conf.RedactText(strings.Join(lines, ". ")))
	if len(text) > maxBriefRunes {
		return string(text[:maxBriefRunes]) + "…"
	}
	return string(text)
}
