package mesos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/standalone"
	"github.com/virga/virga/internal/conf"
)

const (
	usualWorkers  = 2
	usualMemory   = 1 << 30
	leastOverhead = 384 // MiB
)

// amounts are of "cpus", and of "mem" in MiB. They count thousandths, as Mesos does.
type amounts map[string]int64

func thousandths(r resource) int64 { return int64(math.Round(1000 * r.Scalar.Value)) }

func (a amounts) String() string {
	return fmt.Sprintf("cpus:%g and mem:%d", float64(a["cpus"])/1000, a["mem"]/1000)
}

func needsOf(t cluster.Type, values conf.Values) amounts {
	memory := int((t.Memory + 1<<20 - 1) >> 20)
	return amounts{"cpus": 1000 * int64(t.Cores), "mem": 1000 * int64(memory+overhead.Or(values, max(memory/10, leastOverhead)))}
}

func sum(resources []resource) amounts {
	total := amounts{}
	for _, r := range resources {
		total[r.Name] += thousandths(r)
	}
	return total
}

// fitIn returns how many times.
func (a amounts) fitIn(room amounts) int {
	return int(min(room["cpus"]/max(a["cpus"], 1), room["mem"]/max(a["mem"], 1)))
}

// take removes what a task needs from an offer's resources, of which several may have one name, and returns it.
func take(resources []resource, needs amounts) (taken []resource) {
	for i, r := range resources {
		if share := min(thousandths(r), needs[r.Name]-sum(taken)[r.Name]); share > 0 {
			resources[i].Scalar.Value, r.Scalar.Value = float64(thousandths(r)-share)/1000, float64(share)/1000
			taken = append(taken, r)
		}
	}
	return taken
}

// size returns the workers that the settings ask for, unless the agents could never hold them. Offers alone cannot show that.
func (m *manager) size(ctx context.Context, leader string) (cluster.Offer, error) {
	values := m.app.Conf
	o := cluster.Offer{Type: cluster.Type{Name: "default", Cores: conf.ExecutorCores.Or(values, 1), Memory: conf.ExecutorMemory.Or(values, usualMemory)}}
	asked, most := conf.ExecutorInstances.In(values), standalone.MaxTotalCores.Or(values, math.MaxInt32)/o.Type.Cores
	switch {
	case most < max(asked, 1):
		return o, fmt.Errorf("%s is %d, but the workers that are asked for need %d cores", standalone.MaxTotalCores.Name, standalone.MaxTotalCores.In(values), max(asked, 1)*o.Type.Cores)
	case conf.DynamicAllocation.In(values), asked == 0 && standalone.MaxTotalCores.In(values) > 0:
		o.Count = min(most, conf.MaxInstances)
	default:
		o.Count = cmp.Or(asked, usualWorkers)
	}
	agents, err := m.agents(ctx, leader)
	if _, isRefused := errors.AsType[refusal](err); isRefused {
		m.app.Warn(fmt.Sprintf("Workers that no agent can hold would wait for ever, since %v.", err))
		return o, nil
	} else if err != nil {
		return o, err
	}
	needs, room, largest := needsOf(o.Type, values), 0, amounts{}
	for _, has := range agents {
		if room += needs.fitIn(has); cmp.Or(cmp.Compare(has["cpus"], largest["cpus"]), cmp.Compare(has["mem"], largest["mem"])) > 0 {
			largest = has
		}
	}
	if o.Count = min(o.Count, room); room < max(asked, 1) {
		return o, fmt.Errorf("the application needs %d × %v, with the overhead, but the Mesos agents have room for %d: %d are active, and for the role %s the largest has %v. Lower %s, %s or %s",
			max(asked, 1), needs, room, len(agents), role.In(values), largest, conf.ExecutorInstances.Name, conf.ExecutorCores.Name, conf.ExecutorMemory.Name)
	}
	return o, nil
}

// agents returns what each active one has for the application's role, whether it is in use or not.
func (m *manager) agents(ctx context.Context, leader string) (all []amounts, _ error) {
	var reply struct {
		Get struct {
			Agents []struct {
				Active bool
				// Those in agent_info name no role, and lack what has been reserved since the agent started.
				Resources []resource `json:"total_resources"`
			}
		} `json:"get_agents"`
	}
	err := m.api.ask(ctx, leader, operatorPath, "", object{"type": "GET_AGENTS"}, &reply)
	for _, agent := range reply.Get.Agents {
		if agent.Active {
			all = append(all, sum(slices.DeleteFunc(agent.Resources, func(r resource) bool {
				// A role may use what is reserved for those above it.
				return r.Role != "" && r.Role != "*" && !strings.HasPrefix(role.In(m.app.Conf)+"/", r.Role+"/")
			})))
		}
	}
	return all, err
}
