package hadoop

import (
	"cmp"
	"errors"
	"net"
	"os"
	"os/user"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
)

const (
	// UserVariable names the user, where Hadoop takes a client's word for it.
	UserVariable = "HADOOP_USER_NAME"

	defaultPort = "8020"
	timeout     = time.Minute
)

// OpenHDFS reaches a name node, the name nodes of a name service, or, for no host, those of the default file system.
func (s Site) OpenHDFS(host string) (Files, error) {
	site := hadoopconf.HadoopConf(s)
	options := hdfs.ClientOptionsFromConf(site)
	if options.KerberosClient != nil {
		return Files{}, ErrKerberos
	}
	if host == "" {
		defaultHost, isHDFS := strings.CutPrefix(site["fs.defaultFS"], "hdfs://")
		if host = strings.TrimSuffix(defaultHost, "/"); !isHDFS {
			return Files{}, errors.New("it names no name node, and nor does fs.defaultFS in $HADOOP_CONF_DIR")
		}
	}
	if options.Addresses = site.NamenodesForNameservice(host); len(options.Addresses) == 0 {
		if _, _, err := net.SplitHostPort(host); err != nil {
			host += ":" + defaultPort
		}
		options.Addresses = []string{host}
	}
	options.User = User()
	dial := (&net.Dialer{Timeout: timeout}).DialContext
	options.NamenodeDialFunc, options.DatanodeDialFunc = dial, dial
	options.NamenodeReadTimeout, options.NamenodeWriteTimeout, options.DatanodeRecovery = timeout, timeout, true
	client, err := hdfs.NewClient(options)
	return Files{client}, err
}

// User returns the name by which Hadoop knows this process's user.
func User() string { return cmp.Or(os.Getenv(UserVariable), loginName()) }

func loginName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}
