// Package formats finds the table at a path, and opens it in its format.
package formats

import (
	"context"
	"maps"
	"path/filepath"
	"strings"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/avro"
	"github.com/virga/virga/internal/source/compression"
	"github.com/virga/virga/internal/source/csv"
	"github.com/virga/virga/internal/source/custom"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/source/jdbc"
	"github.com/virga/virga/internal/source/json"
	"github.com/virga/virga/internal/source/kafka"
	"github.com/virga/virga/internal/source/kept"
	"github.com/virga/virga/internal/source/located"
	"github.com/virga/virga/internal/source/orc"
	"github.com/virga/virga/internal/source/parquet"
	"github.com/virga/virga/internal/source/plain"
	"github.com/virga/virga/internal/source/runs"
	"github.com/virga/virga/internal/source/stored"
	"github.com/virga/virga/internal/source/textfile"
	"github.com/virga/virga/internal/source/xml"
	"github.com/virga/virga/internal/store"
)

var unknownFormat = sqlerr.Condition{Name: "DATA_SOURCE_NOT_FOUND", SQLState: "42K02"}

// Open opens the table that a Table's Spec describes.
func Open(ctx context.Context, spec source.Spec, env source.Env) (source.Table, error) {
	switch spec.Format {
	case stored.Format:
		return stored.Open(spec, env.Blocks), nil
	case kept.Format:
		return kept.Open(spec, env.Kept), nil
	case runs.Format:
		return runs.Open(spec)
	case kafka.Format:
		return kafka.Open(spec)
	case jdbc.Format:
		return jdbc.Open(ctx, spec, env)
	case custom.Format:
		return custom.Open(spec)
	case inline.Format:
		return inline.Open(spec), nil
	}
	env, err := InZoneOf(option.Options{"timeZone": spec.Zone}, env)
	if err != nil {
		return nil, err
	}
	stored, err := openFiles(ctx, located.StoredSpec(spec), env)
	if err != nil {
		return nil, err
	}
	return located.Opened(spec, env, stored, nil, false)
}

// Name returns a format's short name, in lower case. Old programs name the JVM's package or class, as in com.databricks.spark.csv.
func Name(format string) string {
	format = strings.ToLower(format)
	for _, prefix := range []string{"com.databricks.spark.", "org.apache.spark.sql.", "org.apache.spark.sql.hive.", "org.apache.spark.sql.execution.datasources."} {
		rest, found := strings.CutPrefix(format, prefix)
		name, class, _ := strings.Cut(rest, ".")
		if found && (class == "" || class == "defaultsource" || class == name+"fileformat") && (name == jdbc.Format || RefuseUnwritable(name) == nil) {
			return name
		}
	}
	return format
}

// RefuseTableFormat fails for the formats whose tables are more than their files.
func RefuseTableFormat(format string) error {
	if name, ok := map[string]string{"delta": "Delta Lake", "iceberg": "Iceberg", "hudi": "Hudi", "hive": "A Hive metastore, or a Hive SerDe,"}[strings.ToLower(format)]; ok {
		return sqlerr.Unsupported.New("%s is not supported.", name)
	}
	return nil
}

func hasFixedSchema(format string) bool { return format == "text" || format == "binaryfile" }

func openFormat(ctx context.Context, spec source.Spec, env source.Env) (source.Table, error) {
	spec.Options = readingOptions(spec.Format, spec.Options)
	switch spec.Format {
	case "text":
		return plain.OpenText(spec)
	case "binaryfile":
		return plain.OpenBinary(spec)
	case "parquet":
		return parquet.Open(ctx, spec)
	case "orc":
		return orc.Open(ctx, spec)
	case "xml":
		return xml.Open(ctx, spec, env)
	case "avro":
		return avro.Open(ctx, spec)
	case "csv":
		return csv.Open(ctx, spec, env)
	case "json":
		return json.Open(ctx, spec, env)
	}
	return nil, unknownFormat.New("The format `%s` is not supported. The formats are parquet, orc, avro, csv, json, xml, text, binaryFile, jdbc and kafka.", spec.Format)
}

// refuseOtherCompression fails for compressed files that would be read as if they were text.
// A Parquet file's name may end in the codec of its pages.
func refuseOtherCompression(files []store.File, format string) error {
	if format == "parquet" || format == "orc" || format == "avro" || format == "binaryfile" {
		return nil
	}
	for _, file := range files {
		if extension := textfile.OtherCompression(file); extension != "" {
			return sqlerr.Unsupported.New("Cannot read %s: %s files are not supported. "+
				"Decompress it, or if it is Parquet, name that format.", file.Path, extension)
		}
	}
	return nil
}

func ownDefaults(format string) map[string]string {
	if format == "parquet" {
		return map[string]string{parquet.MergeSchema: "true", parquet.CanHaveNaN: "true"}
	}
	if format == "orc" || format == "avro" {
		return map[string]string{parquet.MergeSchema: "true"}
	}
	return map[string]string{textfile.Detect: "true"}
}

func withDefaults(options, defaults map[string]string) map[string]string {
	for name := range options {
		maps.DeleteFunc(defaults, func(key, _ string) bool { return strings.EqualFold(key, name) })
	}
	maps.Copy(defaults, options)
	return defaults
}

func formatOf(files []store.File) (string, error) {
	format := formatByExtension(files[0].Path)
	for _, file := range files {
		switch own := formatByExtension(file.Path); {
		case own == "":
			return "", unknownFormat.New("Cannot tell the format of %s from its name. Name the format, as in csv.`path`, "+
				"or use one of the extensions .parquet, .orc, .avro, .csv, .tsv, .json, .jsonl, .ndjson and .xml.", file.Path)
		case own != format:
			return "", unknownFormat.New("%s and %s have different formats. Choose one with a glob, such as *%s.",
				files[0].Path, file.Path, filepath.Ext(files[0].Path))
		}
	}
	return format, nil
}

func formatByExtension(path string) string {
	if compression.Of(path) != nil {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	switch filepath.Ext(strings.ToLower(path)) {
	case ".parquet":
		return "parquet"
	case ".orc":
		return "orc"
	case ".avro":
		return "avro"
	case ".xml":
		return "xml"
	case ".csv", ".tsv":
		return "csv"
	case ".json", ".jsonl", ".ndjson":
		return "json"
	}
	return ""
}
