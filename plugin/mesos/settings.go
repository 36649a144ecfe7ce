package mesos

import (
	"cmp"
	"fmt"
	"os/user"
	"path"

	"github.com/virga/virga/cluster"
	"github.com/virga/virga/internal/cluster/courier"
	"github.com/virga/virga/internal/conf"
)

var (
	role       = conf.Declare("spark.mesos.role", "*", conf.Text)
	principal  = conf.Declare("spark.mesos.principal", "", conf.Text)
	secret     = conf.Declare("spark.mesos.secret", "", conf.Text)
	secretFile = conf.Declare("spark.mesos.secret.file", "", conf.Text)
	authority  = conf.Declare("virga.mesos.authority", "", conf.Text)
	isTrusted  = conf.Declare("virga.mesos.trustedNetwork", false, conf.Bool)
	taskUser   = conf.Declare("virga.mesos.user", "", conf.Text)
	home       = conf.Declare("spark.mesos.executor.home", "", conf.Text)
	binaryURI  = conf.Declare("spark.executor.uri", "", conf.Text)
	overhead   = conf.Declare("spark.mesos.executor.memoryOverhead", 0, conf.Int(0, 1<<30))

	ownKeys = []string{role.Name, principal.Name, secret.Name, authority.Name, isTrusted.Name, taskUser.Name, home.Name, binaryURI.Name, overhead.Name}
)

func infoOf(app cluster.Application) (frameworkInfo, error) {
	info := frameworkInfo{
		User: taskUser.In(app.Conf), Name: app.Name, Principal: principal.In(app.Conf),
		Roles: []string{role.In(app.Conf)}, Capabilities: []typed{{"MULTI_ROLE"}}, Checkpoint: true,
		// That is long enough for an election, and the workers of a driver that has died do not wait for it.
		FailoverTimeout: 4 * conf.NetworkTimeout.In(app.Conf).Seconds(),
	}
	if info.User == "" {
		current, err := user.Current()
		if err != nil {
			return info, fmt.Errorf("set %s to the user that workers run as: %w", taskUser.Name, err)
		}
		info.User = current.Username
	}
	return info, nil
}

// describe returns a task that starts some virga, which replaces itself with the driver's binary.
func (m *manager) describe(instance cluster.Instance, ticket string) taskInfo {
	values, command := m.app.Conf, commandInfo{Shell: true, Value: `TMPDIR="$MESOS_SANDBOX" exec "$VIRGA_COMMAND"`}
	program := "virga"
	if from := binaryURI.In(values); from != "" {
		program, command.URIs = "./virga", []uri{{Value: from, Executable: true, OutputFile: "virga"}}
	} else if folder := home.In(values); folder != "" {
		program = path.Join(folder, "bin", program)
	}
	command.Environment.Variables = []variable{
		{Name: "VIRGA_COMMAND", Type: "VALUE", Value: program}, hidden(cluster.TicketVariable, ticket), hidden(courier.Variable, m.courier.Source),
	}
	return taskInfo{
		Name: fmt.Sprint(cmp.Or(m.app.Name, "virga"), " ", instance.ID), TaskID: id{fmt.Sprint("worker-", instance.ID)}, Command: command,
	}
}
