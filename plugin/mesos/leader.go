package mesos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/go-zookeeper/zk"

	"github.com/virga/virga/internal/cluster/zookeeper"
)

// findMaster returns the address that the URL gives, or that of the leader that ZooKeeper names.
func (a *api) findMaster(ctx context.Context) (string, error) {
	if a.address != "" {
		return a.address, nil
	}
	session, err := zookeeper.Connect(ctx, a.zooKeeper.Servers, answerWait)
	if err != nil {
		return "", err
	}
	defer session.Close()
	folder := a.zooKeeper.Folder
	names, _, err := session.Children(folder)
	// Each master has a numbered node, beside those of their replicated log. The first leads.
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "json.info_") })
	if errors.Is(err, zk.ErrNoNode) || err == nil && len(names) == 0 {
		return "", fmt.Errorf("no Mesos master is registered at %s in ZooKeeper", folder)
	}
	var text []byte
	if err == nil {
		text, _, err = session.Get(path.Join(folder, slices.Min(names)))
	}
	var info struct {
		Address struct {
			Hostname, IP string
			Port         int
		}
	}
	if err == nil {
		err = json.Unmarshal(text, &info)
	}
	host := cmp.Or(info.Address.Hostname, info.Address.IP)
	if err != nil || host == "" {
		return "", fmt.Errorf("cannot read the Mesos leader at %s in ZooKeeper: %w", folder, cmp.Or(err, errors.New("it has no address")))
	}
	return net.JoinHostPort(host, fmt.Sprint(info.Address.Port)), nil
}
