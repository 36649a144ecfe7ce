// Package hdfs lets virga read and write hdfs:// locations. Import it for that effect:
//
//	import _ "github.com/virga/virga/plugin/hdfs"
package hdfs

import (
	"github.com/colinmarc/hdfs/v2/hadoopconf"

	"github.com/virga/virga/internal/hadoop"
	"github.com/virga/virga/internal/store"
)

func init() { store.RegisterFileSystem("hdfs", connect) }

func connect(host string) (store.FileSystem, error) {
	site, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, err
	}
	return hadoop.Site(site).OpenHDFS(host)
}
