// Package yarnapi makes the calls of YARN's three protocols. The numbers are those of the fields in yarn_protos.proto and yarn_service_protos.proto.
package yarnapi

import (
	"fmt"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/virga/virga/internal/hadoop/pb"
)

// ApplicationID is the time at which the ResourceManager started, and a count.
type ApplicationID struct{ Cluster, Number int64 }

func (id ApplicationID) String() string {
	return fmt.Sprintf("application_%d_%04d", id.Cluster, id.Number)
}

var applicationPattern = regexp.MustCompile(`^application_(\d{1,18})_(\d{1,9})$`)

// ParseApplicationID reads what String writes.
func ParseApplicationID(text string) (id ApplicationID, _ error) {
	match := applicationPattern.FindStringSubmatch(text)
	if match == nil {
		return id, fmt.Errorf("%q is not the ID of an application, which looks like application_1767225600000_0001", text)
	}
	id.Cluster, _ = strconv.ParseInt(match[1], 10, 64) // The pattern admits only numbers that fit.
	id.Number, _ = strconv.ParseInt(match[2], 10, 64)
	return id, nil
}

func (id ApplicationID) encode() pb.Message {
	return pb.Of(pb.Int(1, id.Number), pb.Int(2, id.Cluster))
}

func applicationOf(m pb.Message) ApplicationID { return ApplicationID{m.Int(2), m.Int(1)} }

// ContainerID is one of an attempt at an application.
type ContainerID struct {
	Application     ApplicationID
	Attempt, Number int64
}

// String gives the name that YARN's pages and logs have. The number's upper bits count the ResourceManager's restarts.
func (id ContainerID) String() string {
	const countBits = 40
	epoch := ""
	if restarts := id.Number >> countBits; restarts > 0 {
		epoch = fmt.Sprintf("e%02d_", restarts)
	}
	return fmt.Sprintf("container_%s%d_%04d_%02d_%06d", epoch, id.Application.Cluster, id.Application.Number, id.Attempt, id.Number&(1<<countBits-1))
}

func (id ContainerID) encode() pb.Message {
	return pb.Of(pb.Sub(2, pb.Sub(1, id.Application.encode()), pb.Int(2, id.Attempt)), pb.Int(3, id.Number))
}

func containerIDOf(m pb.Message) ContainerID {
	return ContainerID{applicationOf(m.Sub(2).Sub(1)), m.Sub(2).Int(2), m.Int(3)}
}

// Resource is the size of a container.
type Resource struct{ Mebibytes, Cores int64 }

func (r Resource) String() string {
	if r.Cores == 1 {
		return fmt.Sprintf("%d MiB and 1 core", r.Mebibytes)
	}
	return fmt.Sprintf("%d MiB and %d cores", r.Mebibytes, r.Cores)
}

func (r Resource) encode() pb.Message { return pb.Of(pb.Int(1, r.Mebibytes), pb.Int(2, r.Cores)) }

func resourceOf(m pb.Message) Resource { return Resource{m.Int(1), m.Int(2)} }

// Ask is a request for a container on any node.
type Ask struct {
	// ID is in the container that answers it. A worker's is above zero.
	ID   int64
	Size Resource
	// Label is an expression of nodes' labels, or empty.
	Label string
	// IsWithdrawn takes back an earlier one with this ID.
	IsWithdrawn bool
}

func (a Ask) encode() pb.Message {
	const priority = 1
	count := int64(1)
	if a.IsWithdrawn {
		count = 0
	}
	return pb.Of(pb.Sub(1, pb.Int(1, priority)), pb.Text(2, "*"), pb.Sub(3, a.Size.encode()), pb.Int(4, count), pb.Text(6, a.Label), pb.Int(8, a.ID))
}

// nodeOf returns a NodeManager's address.
func nodeOf(m pb.Message) string { return hostPort(m.Text(1), m.Int(2)) }

func hostPort(host string, port int64) string {
	return net.JoinHostPort(host, strconv.FormatInt(port, 10))
}

// File is one that a NodeManager fetches for a container. It refuses one that has changed.
type File struct {
	URL      string
	Size     int64
	Modified time.Time
}

func (f File) encode() pb.Message {
	const plainFile, forTheApplication = 2, 3
	u, _ := url.Parse(f.URL) // It was made from one.
	port, err := strconv.ParseInt(u.Port(), 10, 32)
	if err != nil {
		port = -1
	}
	place := pb.Sub(1, pb.Text(1, u.Scheme), pb.Text(2, u.Hostname()), pb.Int(3, port), pb.Text(4, u.Path))
	return pb.Of(place, pb.Int(2, f.Size), pb.Int(3, f.Modified.UnixMilli()), pb.Int(4, plainFile), pb.Int(5, forTheApplication))
}

// Launch says how a container starts. All but its Credentials go unescaped into a shell script, which is kept with the logs.
type Launch struct {
	Command string
	Env     map[string]string
	// Files appear in the container's folder under these names.
	Files       map[string]File
	Credentials []byte
}

func (l Launch) encode() pb.Message {
	fields := []pb.Message{pb.Bytes(2, l.Credentials), pb.Text(5, l.Command)}
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		fields = append(fields, pb.Sub(1, pb.Text(1, name), pb.Sub(2, l.Files[name].encode())))
	}
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		fields = append(fields, pb.Sub(4, pb.Text(1, name), pb.Text(2, l.Env[name])))
	}
	return pb.Of(fields...)
}
