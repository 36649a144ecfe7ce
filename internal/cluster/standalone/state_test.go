package standalone

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/virga/virga/cluster"
)

// script drives a state whose grace is a minute, on hosts of two cores.
type script struct {
	*state
	t   *testing.T
	now time.Time
}

func newScript(t *testing.T, hosts ...string) *script {
	s := &script{newState(time.Minute), t, time.Unix(0, 0)}
	for _, id := range hosts {
		s.arrive(id)
	}
	return s
}

func (s *script) arrive(id string, processes ...outcome) { s.join(hostOf(id, 2, gib), processes) }

func (s *script) wait(d time.Duration) {
	s.tick(s.now)
	s.now = s.now.Add(d)
	s.tick(s.now)
}

// expect checks the orders, by host, and then the news.
func (s *script) expect(want string) {
	s.t.Helper()
	effects := s.settle()
	var got []string
	for host, orders := range effects.orders {
		for _, o := range orders {
			if o.Start != nil {
				got = append(got, host+" starts "+o.Start.Claim.ID)
			} else {
				got = append(got, host+" stops "+o.Stop)
			}
		}
	}
	slices.Sort(got)
	for _, status := range effects.news {
		got = append(got, fmt.Sprint(status.ID, " ", status.State))
	}
	if strings.Join(got, ", ") != want {
		s.t.Fatalf("got %q, want %q", strings.Join(got, ", "), want)
	}
}

func workerClaim(id string, cores int) claim {
	return claim{ID: id, Platform: "linux/amd64", Type: cluster.Type{Name: "default", Cores: cores}}
}

func driverClaim(id string) claim { return claim{ID: id, Platform: "linux/amd64", Driver: true} }

func in(phase cluster.State, c claim) outcome {
	return outcome{Claim: c, Status: cluster.Status{State: phase}}
}

func TestClaimsQueueForRoom(t *testing.T) {
	s, w1, w2, w3 := newScript(t, "a"), workerClaim("w1", 2), workerClaim("w2", 2), workerClaim("w3", 2)
	for _, c := range []claim{w1, w2, w3} {
		s.add(launch{Claim: c}, false)
	}
	s.expect("a starts w1, w1 RUNNING, w2 QUEUED, w3 QUEUED")
	s.stop("w1")
	s.expect("a stops w1")
	s.ended("a", in(cluster.Killed, w1))
	s.expect("a starts w2, w1 KILLED, w2 RUNNING")
	s.abandon("w3")
	s.arrive("b")
	s.expect("w3 KILLED")
}

func TestClaimsKeepToTheirTypeAndPlatform(t *testing.T) {
	s, large, arm := newScript(t, "a"), workerClaim("large", 1), workerClaim("arm", 1)
	large.Type.Name, arm.Platform = "large", "linux/arm64"
	s.add(launch{Claim: large}, false)
	s.add(launch{Claim: arm}, false)
	s.expect("large QUEUED, arm QUEUED")
}

func TestAbandonedWorkerIsStoppedAfterItsGrace(t *testing.T) {
	s, w := newScript(t, "a"), launch{workerClaim("w", 1), program{Binary: file{Digest: digest{1}}}}
	s.add(w, false)
	s.expect("a starts w, w RUNNING")
	s.abandon("w")
	s.wait(59 * time.Second)
	s.add(w, true)
	s.wait(time.Hour)
	s.expect("w RUNNING")
	s.abandon("w")
	s.wait(time.Minute)
	s.expect("a stops w")
	if !s.needed()[digest{1}] {
		t.Error("the binary is dropped while its process runs")
	}
	s.ended("a", in(cluster.Killed, w.Claim))
	s.expect("w KILLED")
	if len(s.needed())+len(s.records)+len(s.byID) > 0 || s.daemons[0].free != s.daemons[0].Type {
		t.Errorf("something is left: %+v", s.state)
	}
}

func TestRestartedMasterAdoptsProcesses(t *testing.T) {
	s, early, late, gone := newScript(t), workerClaim("early", 1), workerClaim("late", 1), workerClaim("gone", 1)
	s.add(launch{Claim: early}, true)
	s.add(launch{Claim: gone}, true)
	s.expect("early UNKNOWN, gone UNKNOWN")
	s.arrive("a", in(cluster.Running, early), in(cluster.Running, late), in(cluster.Running, driverClaim("d1")), in(cluster.Failed, driverClaim("d2")))
	s.expect("early RUNNING, late RUNNING, d1 RUNNING, d2 RUNNING, d2 FAILED")
	s.add(launch{Claim: late}, true)
	s.add(launch{Claim: workerClaim("new", 1)}, false)
	s.wait(time.Minute)
	s.expect("late RUNNING, gone LOST, new QUEUED")
}

func TestProcessStartedByTwoMastersRunsOnce(t *testing.T) {
	s, w := newScript(t, "a"), workerClaim("w", 1)
	s.add(launch{Claim: w}, false)
	s.expect("a starts w, w RUNNING")
	s.arrive("b", in(cluster.Running, w))
	s.ended("b", in(cluster.Killed, w))
	s.expect("b stops w")
}

func TestDriverKilledWhileItsDaemonIsAway(t *testing.T) {
	s, d := newScript(t, "a"), driverClaim("d")
	s.add(launch{Claim: d}, false)
	s.expect("a starts d, d RUNNING")
	s.leave("a")
	s.stop("d")
	s.wait(time.Minute)
	s.expect("d UNKNOWN, d LOST")
	s.arrive("a", in(cluster.Running, d))
	s.expect("a stops d, d RUNNING")
}

func TestOldDriversAreForgotten(t *testing.T) {
	s := newScript(t)
	processes := []outcome{in(cluster.Running, driverClaim("oldest"))}
	for i := range maxEndedDrivers + 1 {
		processes = append(processes, in(cluster.Finished, driverClaim(fmt.Sprint(i))))
	}
	s.arrive("a", processes...)
	if s.settle(); s.byID["oldest"] == nil || s.byID["0"] != nil || s.byID["1"] == nil {
		t.Errorf("the first records are %v and %v", s.records[0].ID, s.records[1].ID)
	}
}

func TestSupervisedDriverMovesWhenItsDaemonIsLost(t *testing.T) {
	s, d := newScript(t, "b"), driverClaim("d")
	d.Supervised = true
	adopted := outcome{d, cluster.Status{State: cluster.Running}, &program{}}
	s.arrive("a", adopted)
	s.expect("d RUNNING")
	s.leave("a")
	s.wait(time.Minute)
	s.expect("b starts d, d UNKNOWN, d QUEUED, d RUNNING")
	s.arrive("a", adopted)
	s.expect("a stops d")
	s.ended("b", in(cluster.Finished, d))
	s.arrive("a", adopted)
	s.expect("a stops d, d FINISHED")
}

func TestKilledDriverIsNotSupervised(t *testing.T) {
	s, d := newScript(t, "a", "b"), driverClaim("d")
	d.Supervised = true
	s.add(launch{Claim: d}, false)
	s.expect("a starts d, d RUNNING")
	s.leave("a")
	s.stop("d")
	s.wait(time.Minute)
	s.expect("d UNKNOWN, d LOST")
}

func TestStoppedCopyDoesNotEndASupervisedDriver(t *testing.T) {
	s, d := newScript(t), driverClaim("d")
	d.Supervised = true
	s.arrive("b", outcome{d, cluster.Status{State: cluster.Running}, &program{}})
	s.leave("b")
	s.arrive("a", in(cluster.Killed, d))
	s.wait(time.Minute)
	s.expect("a starts d, d RUNNING, d UNKNOWN, d QUEUED, d RUNNING")
}
