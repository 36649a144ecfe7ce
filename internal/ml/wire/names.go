package wire

import (
	"strings"

	"github.com/google/uuid"
)

const (
	// Package starts the name of every class.
	Package = "org.apache.spark.ml."
	// Helper is the id of the object whose methods are the library's free functions.
	Helper = "______ML_CONNECT_HELPER______"
)

// The versions of a saved stage: that of Spark's layout, and that of virga's use of it.
const (
	SparkVersion  = "4.1.2"
	FormatVersion = 1
)

// ShortName returns the name of a class without its package.
func ShortName(class string) string { return class[strings.LastIndexByte(class, '.')+1:] }

// NewUID makes up the uid of a stage of a class, in PySpark's form.
func NewUID(class string) string { return ShortName(class) + "_" + uuid.NewString()[24:] }
