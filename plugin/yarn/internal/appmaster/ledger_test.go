package appmaster

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/hadoop/yarnapi"
)

func grant(asks ...int64) (news yarnapi.News) {
	for _, ask := range asks {
		news.Granted = append(news.Granted, yarnapi.Container{ID: yarnapi.ContainerID{Number: ask}, Ask: ask, Node: "node"})
	}
	return news
}

// expectBeat takes a withdrawn ask as a negative number.
func expectBeat(t *testing.T, l *ledger, asks []int64, releases ...int64) yarnapi.Heartbeat {
	t.Helper()
	beat := l.heartbeat()
	var asked, released []int64
	for _, ask := range beat.Asks {
		asked = append(asked, map[bool]int64{false: ask.ID, true: -ask.ID}[ask.IsWithdrawn])
	}
	for _, id := range beat.Releases {
		released = append(released, id.Number)
	}
	if !slices.Equal(asked, asks) || !slices.Equal(released, releases) {
		t.Fatalf("it asks for %v and releases %v; want %v and %v", asked, released, asks, releases)
	}
	return beat
}

func twoClaims(t *testing.T) (l *ledger, first, second *claim) {
	l = new(newLedger())
	first, second = l.claim(yarnapi.Resource{}, ""), l.claim(yarnapi.Resource{}, "")
	l.hear(expectBeat(t, l, []int64{1, 2}), yarnapi.News{})
	expectBeat(t, l, nil)
	return l, first, second
}

func TestWithdrawalCrossesAGrant(t *testing.T) {
	l, first, second := twoClaims(t)
	l.withdraw(first)
	l.withdraw(second)
	l.hear(expectBeat(t, l, []int64{-1, -2}), grant(1))
	if _, ok := <-first.granted; !ok {
		t.Error("the first's container is in nobody's hands")
	}
	if _, ok := <-second.granted; ok {
		t.Error("the second has a container")
	}
	l.hear(expectBeat(t, l, nil), grant(2))
	expectBeat(t, l, nil, 2)
}

func TestANewResourceManagerIsToldWhatIsOpen(t *testing.T) {
	l, first, _ := twoClaims(t)
	l.hear(yarnapi.Heartbeat{}, grant(1))
	id := (<-first.granted).ID
	l.release(id)
	expectBeat(t, l, nil, 1)
	l.retell()
	l.hear(expectBeat(t, l, []int64{2}, 1), yarnapi.News{Ended: []yarnapi.End{{Container: id}, {Container: id}}})
	l.retell()
	if expectBeat(t, l, []int64{2}); len(first.ended) != 1 {
		t.Error("the container's end was not passed on")
	}
}

func TestARefusedHeartbeatLosesNoRelease(t *testing.T) {
	l, _, _ := twoClaims(t)
	l.hear(yarnapi.Heartbeat{}, grant(9))
	bad := l.claim(yarnapi.Resource{}, "")
	l.refuse(expectBeat(t, l, []int64{3}, 9), errors.New("too large"))
	if expectBeat(t, l, nil, 9); bad.refusal == nil || len(l.waiting) != 2 {
		t.Error("the refusal has not gone to the one claim")
	}
}

func TestANoticeIsGivenOnce(t *testing.T) {
	l, first, second := twoClaims(t)
	l.hear(yarnapi.Heartbeat{}, grant(1, 2))
	for range 3 {
		l.hear(yarnapi.Heartbeat{}, yarnapi.News{Wanted: []yarnapi.ContainerID{{Number: 2}}})
	}
	if len(first.noticed) != 0 || len(second.noticed) != 1 {
		t.Error("the notices are", len(first.noticed), len(second.noticed))
	}
}

func TestEnds(t *testing.T) {
	const crash = "[2026-01-01 00:00:00.000]Exception from container-launch.\nContainer id: container_1\nExit code: 126\n\n" +
		"[2026-01-01 00:00:00.001]Container exited with a non-zero exit code 126. Error file: prelaunch.err.\nLast 4096 bytes of stderr :\n" +
		"wrong format, password=abc\n\nLast 4096 bytes of stderr :\nwrong format, password=abc\n"
	const tooMuch = "It is over its limit. Killing container.\nDump of the process-tree for container_1 :\n\t|- 1 2 ./virga-program\n"
	for want, end := range map[string]yarnapi.End{
		"on node has ended with the status 126: wrong format, password=*********(redacted)": {Status: 126, Diagnostics: crash},
		"YARN has preempted container_0_0000_00_000000 on node":                             {Status: yarnapi.Preempted},
		"memory: It is over its limit. Killing container. Raise spark.executor.memory,":     {Status: yarnapi.OverPhysicalMemory, Diagnostics: tooMuch},
	} {
		got := explain(yarnapi.Container{Node: "node"}, end)
		if !strings.Contains(got.Error(), want) || strings.Contains(got.Error(), "abc") || errors.Is(got, cluster.ErrOutOfMemory) != (end.Status == yarnapi.OverPhysicalMemory) {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}
