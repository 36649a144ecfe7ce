package yarnapi

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/hadoop/ipc"
	"github.com/virga/virga/internal/hadoop/pb"
)

// SchedulerToken is the kind of token that an ApplicationMaster is started with.
const SchedulerToken = "YARN_AM_RM_TOKEN"

// Scheduler speaks for an ApplicationMaster to the ResourceManager, one call at a time.
type Scheduler struct {
	*resourceManager
	// responses is counted so that a heartbeat whose response was lost can be repeated.
	responses int64
	// nodeTokens each come once, with the first container on their node, and again when their key rolls over.
	nodeTokens map[string]*ipc.Token
}

// NewScheduler connects at the first call.
func NewScheduler(site hadoop.Site, token *ipc.Token) (*Scheduler, error) {
	r, err := newResourceManager(site, "ApplicationMasterProtocolPB", "scheduler.address", "8030", ipc.Identity{Token: token})
	if err != nil {
		return nil, err
	}
	r.hasAnswered = true // It has started this process.
	return &Scheduler{resourceManager: r, nodeTokens: map[string]*ipc.Token{}}, nil
}

// Register says where the ApplicationMaster listens, and returns the largest container that its queue gives, or zero.
func (s *Scheduler) Register(ctx context.Context, host string, port int, tracking string) (largest Resource, _ error) {
	s.responses = 0
	response, err := s.call(ctx, "registerApplicationMaster", pb.Text(1, host), pb.Int(2, int64(port)), pb.Text(3, tracking))
	if ipc.Is(err, "InvalidApplicationMasterRequestException") && strings.Contains(err.Error(), "already registered") {
		return largest, nil // The answer to an earlier try was lost.
	}
	return resourceOf(response.Sub(1)), err
}

// IsForgotten reports whether an error comes from a ResourceManager that has taken over, and wants a new Register and all open asks.
func IsForgotten(err error) bool { return ipc.Is(err, "ApplicationMasterNotRegisteredException") }

// IsInvalidAsk reports whether an error refuses a whole heartbeat for one of its asks.
func IsInvalidAsk(err error) bool {
	return ipc.Is(err, "InvalidResourceRequestException") || ipc.Is(err, "InvalidLabelResourceRequestException")
}

// Heartbeat has what has changed since the last one.
type Heartbeat struct {
	Asks     []Ask
	Releases []ContainerID
	Tracking string
}

// News answers a heartbeat.
type News struct {
	Granted []Container
	Ended   []End
	// Wanted are containers that the scheduler will take unless they are given back.
	Wanted []ContainerID
	// Retiring are the nodes that are being decommissioned.
	Retiring []string
}

// End says how a container has ended.
type End struct {
	Container   ContainerID
	Status      int
	Diagnostics string
}

// The statuses that are not a process's exit code, but for those whose diagnostics say all.
const (
	Preempted          = -102
	OverVirtualMemory  = -103
	OverPhysicalMemory = -104
)

// Allocate sends a heartbeat.
func (s *Scheduler) Allocate(ctx context.Context, beat Heartbeat) (news News, _ error) {
	request := []pb.Message{pb.Int(4, s.responses), pb.Text(11, beat.Tracking)}
	for _, ask := range beat.Asks {
		request = append(request, pb.Sub(1, ask.encode()))
	}
	for _, id := range beat.Releases {
		request = append(request, pb.Sub(2, id.encode()))
	}
	m, err := s.call(ctx, "allocate", request...)
	if err != nil {
		return news, err
	}
	s.responses = m.Int(2)
	if token := ipc.TokenOf(m.Sub(12)); token != nil {
		s.present(token) // Its key has rolled over.
	}
	for _, entry := range m.All(9) {
		s.nodeTokens[nodeOf(entry.Sub(1))] = ipc.TokenOf(entry.Sub(2))
	}
	for _, c := range m.All(3) {
		if c.Int(8) == 0 {
			return news, errors.New("it does not say which request a container answers, so its Hadoop is too old")
		}
		node := nodeOf(c.Sub(2))
		news.Granted = append(news.Granted, Container{ID: containerIDOf(c.Sub(1)), Ask: c.Int(8), Node: node, token: c.Sub(6), nodeToken: s.nodeTokens[node]})
	}
	for _, status := range m.All(4) {
		news.Ended = append(news.Ended, End{containerIDOf(status.Sub(1)), int(status.Int(4)), status.Text(3)})
	}
	strict, negotiable := m.Sub(8).Sub(1), m.Sub(8).Sub(2)
	for _, c := range slices.Concat(strict.All(1), negotiable.All(2)) {
		news.Wanted = append(news.Wanted, containerIDOf(c.Sub(1)))
	}
	for _, node := range m.All(6) {
		const decommissioning = 7
		if node.Int(7) == decommissioning {
			news.Retiring = append(news.Retiring, nodeOf(node.Sub(1)))
		}
	}
	return news, nil
}

// Finish gives the application's outcome. It must be repeated until that has been stored.
func (s *Scheduler) Finish(ctx context.Context, outcome Outcome, diagnostics string) (isStored bool, _ error) {
	response, err := s.call(ctx, "finishApplicationMaster", pb.Text(1, diagnostics), pb.Int(3, int64(outcome)))
	return response.Int(1) != 0, err
}
