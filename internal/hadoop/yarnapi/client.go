package yarnapi

import (
	"context"
	"strings"

	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/hadoop/ipc"
	"github.com/virga/virga/internal/hadoop/pb"
)

// Client speaks for a user to the ResourceManager. It is safe for concurrent use.
type Client struct{ *resourceManager }

// NewClient connects at the first call.
func NewClient(site hadoop.Site) (Client, error) {
	r, err := newResourceManager(site, "ApplicationClientProtocolPB", "address", "8032", ipc.Identity{User: hadoop.User()})
	return Client{r}, err
}

// NewApplication returns an ID to submit under, and the largest container that the cluster gives.
func (c Client) NewApplication(ctx context.Context) (_ ApplicationID, largest Resource, _ error) {
	response, err := c.call(ctx, "getNewApplication")
	return applicationOf(response.Sub(1)), resourceOf(response.Sub(2)), err
}

// HasQueue reports whether the scheduler has a queue now. It may still take an application for another, by making it or by its rules of placement.
func (c Client) HasQueue(ctx context.Context, name string) (bool, error) {
	response, err := c.call(ctx, "getQueueInfo", pb.Text(1, name))
	return len(response.Sub(1)) > 0, err
}

// Submission is an application, as it is handed in.
type Submission struct {
	ID                ApplicationID
	Name, Kind, Queue string
	Tags              []string
	Priority          int
	// Attempts is how often its ApplicationMaster may fail. Zero leaves it to the cluster.
	Attempts int
	Master   Ask
	Launch   Launch
}

// Submit hands an application in. The ResourceManager may yet refuse it, which its report then says.
func (c Client) Submit(ctx context.Context, s Submission) error {
	fields := []pb.Message{
		pb.Sub(1, s.ID.encode()), pb.Text(2, s.Name), pb.Text(3, s.Queue), pb.Sub(5, s.Launch.encode()),
		pb.Int(8, int64(s.Attempts)), pb.Text(10, s.Kind), pb.Sub(17, s.Master.encode()),
	}
	if s.Priority != 0 {
		fields = append(fields, pb.Sub(4, pb.Int(1, int64(s.Priority))))
	}
	for _, tag := range s.Tags {
		fields = append(fields, pb.Text(12, tag))
	}
	_, err := c.call(ctx, "submitApplication", pb.Sub(1, fields...))
	return err
}

// State is how far an application has come.
type State int

// The states that follow those in which an application is being stored and checked.
const (
	Accepted State = iota + 4
	Running
	Finished // Its ApplicationMaster has said how it ended.
	Failed
	Killed
)

// Outcome is an application's final status.
type Outcome int

// The outcomes.
const (
	Undecided Outcome = iota
	Success
	Failure
)

// Report is what the ResourceManager knows of an application.
type Report struct {
	ID                     ApplicationID
	Name, Kind             string
	State                  State
	Outcome                Outcome
	Diagnostics            string
	Host, Master, Tracking string // the ApplicationMaster's host and address, and the URL that it has given
}

// Report returns an application's. [IsUnknown] tells if there is none.
func (c Client) Report(ctx context.Context, id ApplicationID) (Report, error) {
	response, err := c.call(ctx, "getApplicationReport", pb.Sub(1, id.encode()))
	m := response.Sub(1)
	known := func(text string) string { return strings.TrimPrefix(text, "N/A") }
	r := Report{
		ID: id, Name: m.Text(4), Kind: m.Text(18), State: State(m.Int(8)), Outcome: Outcome(m.Int(13)),
		Diagnostics: known(m.Text(10)), Host: known(m.Text(5)), Tracking: known(m.Text(15)),
	}
	if port := m.Int(6); r.Host != "" && port > 0 {
		r.Master = hostPort(r.Host, port)
	}
	return r, err
}

// IsUnknown reports whether an error says that the ResourceManager knows no such application.
func IsUnknown(err error) bool { return ipc.Is(err, "ApplicationNotFoundException") }

// Kill begins to end an application, and reports whether it has ended.
func (c Client) Kill(ctx context.Context, id ApplicationID) (hasEnded bool, _ error) {
	response, err := c.call(ctx, "forceKillApplication", pb.Sub(1, id.encode()))
	return response.Int(1) != 0, err
}
