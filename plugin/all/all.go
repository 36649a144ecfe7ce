// Package all links every plug-in. Import it for that effect:
//
//	import _ "github.com/virga/virga/plugin/all"
package all

import (
	_ "github.com/virga/virga/plugin/azure"      // abfss://, wasbs:// and azblob://
	_ "github.com/virga/virga/plugin/ec2"        // ec2://
	_ "github.com/virga/virga/plugin/gcs"        // gs://
	_ "github.com/virga/virga/plugin/hdfs"       // hdfs://
	_ "github.com/virga/virga/plugin/jdbc"       // PostgreSQL and MySQL
	_ "github.com/virga/virga/plugin/kafka"      // Apache Kafka
	_ "github.com/virga/virga/plugin/kubernetes" // k8s://
	_ "github.com/virga/virga/plugin/mesos"      // mesos://
	_ "github.com/virga/virga/plugin/s3"         // s3:// and s3a://
	_ "github.com/virga/virga/plugin/yarn"       // yarn
)
