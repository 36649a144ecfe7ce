package yarnapi

import (
	"context"

	"github.com/virga/virga/internal/hadoop/ipc"
	"github.com/virga/virga/internal/hadoop/pb"
)

// Container is room on a node, which an application has been granted.
type Container struct {
	ID ContainerID
	// Ask is the ID of the one that it answers.
	Ask int64
	// Node is its NodeManager's address.
	Node string

	token     pb.Message
	nodeToken *ipc.Token
}

// Start returns once the NodeManager has accepted the launch. How that goes, the scheduler's news say.
func (c Container) Start(ctx context.Context, launch Launch) error {
	response, err := c.call(ctx, "startContainers", pb.Sub(1, pb.Sub(1, launch.encode()), pb.Sub(2, c.token)))
	if err != nil {
		return err
	}
	return refusalOf(response.Sub(3))
}

// Stop has the NodeManager end the container's processes.
func (c Container) Stop(ctx context.Context) error {
	response, err := c.call(ctx, "stopContainers", pb.Sub(1, c.ID.encode()))
	if err != nil {
		return err
	}
	return refusalOf(response.Sub(2))
}

func (c Container) call(ctx context.Context, method string, request pb.Message) (pb.Message, error) {
	conn, err := ipc.Dial(ctx, c.Node, protocols+"ContainerManagementProtocolPB", ipc.Identity{Token: c.nodeToken})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Call(ctx, method, request)
}

// refusalOf reads a ContainerExceptionMapProto, and gives nil for none.
func refusalOf(m pb.Message) error {
	if len(m) == 0 {
		return nil
	}
	return ipc.NewException(m.Sub(2).Text(3), m.Sub(2).Text(1))
}
