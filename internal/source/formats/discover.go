package formats

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/csv"
	"github.com/virga/virga/internal/source/custom"
	"github.com/virga/virga/internal/source/inline"
	"github.com/virga/virga/internal/source/jdbc"
	"github.com/virga/virga/internal/source/kafka"
	"github.com/virga/virga/internal/source/kept"
	"github.com/virga/virga/internal/source/located"
	"github.com/virga/virga/internal/source/parquet"
	"github.com/virga/virga/internal/source/runs"
	"github.com/virga/virga/internal/source/stored"
	"github.com/virga/virga/internal/source/textfile"
	"github.com/virga/virga/internal/store"
)

// Location is a table as a user names it.
type Location struct {
	// Format, if it is named, has Spark's defaults. Without one, the files' extension
	// decides, and the defaults are those that read the files whole or fail.
	Format  string
	Paths   []string // each a file, a folder or a glob
	Options map[string]string
	Schema  []types.Field // nil to infer it
	// Listed, unless it is nil, stands for the listing of the one path.
	Listed []store.File
	// Table is set for one of the catalog's, whose folder may be missing.
	Table *Layout
}

// Layout is what the catalog knows of a table's folders.
type Layout struct {
	Partitions []string
	Detached   map[string]bool // the partitions, such as a=1/b=2, whose files do not count
}

// Discover lists a table's files, and opens them.
func Discover(ctx context.Context, l Location, env source.Env) (source.Table, error) {
	l.Format = strings.ToLower(l.Format)
	if l.Format == jdbc.Format {
		return jdbc.Open(ctx, source.Spec{Format: l.Format, Options: l.Options, Schema: l.Schema}, env)
	}
	if l.Format == kafka.Format {
		return kafka.Discover(ctx, l.Options, l.Schema)
	}
	if err := l.check(); err != nil {
		return nil, err
	}
	listing, options := splitOptions(l.Options, listingOptions...)
	env, err := InZoneOf(listing, env)
	if err != nil {
		return nil, err
	}
	files, partitions, err := l.list(ctx, listing, env)
	if err != nil {
		return nil, err
	}
	spec := source.Spec{Format: l.Format, Path: l.Paths[0], Files: files, Options: options, Schema: l.Schema, Zone: listing.Text("timeZone", "")}
	spec.Roots, spec.Identity = l.Paths, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %v", l.Paths, l.Options, l.Table)))
	if len(files) == 0 && (l.Schema == nil && !hasFixedSchema(l.Format) || l.Format == "") {
		return nil, source.NoSchema.New("There are no data files in %s.", spec.Path)
	}
	if err := refuseOtherCompression(files, l.Format); err != nil {
		return nil, err
	}
	if l.Format == "" {
		if spec.Format, err = formatOf(files); err != nil {
			return nil, err
		}
		spec.Options = withDefaults(options, ownDefaults(spec.Format))
	} else if own, _ := splitOptions(options, textfile.Detect); !strings.EqualFold(own[textfile.Detect], "true") {
		spec.Options = withDefaults(options, sessionDefaults(l.Format, env.Defaults))
	}
	if l.Schema != nil {
		spec.Schema = slices.DeleteFunc(slices.Clone(l.Schema), func(f types.Field) bool { return slices.ContainsFunc(partitions, named(f.Name)) })
	}
	return l.open(ctx, spec, partitions, env)
}

func named(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(name, other) }
}

func (l Location) check() error {
	if _, given := l.Options[csv.LayoutOption]; given {
		return option.Invalid.New("The option `%s` is set by virga alone.", csv.LayoutOption)
	}
	if err := RefuseTableFormat(l.Format); err != nil {
		return err
	}
	if slices.Contains([]string{inline.Format, stored.Format, kept.Format, runs.Format, custom.Format}, l.Format) {
		return unknownFormat.New("There is no format `%s`.", l.Format)
	}
	if len(l.Paths) == 0 || l.Paths[0] == "" {
		return source.NoSchema.New("Reading the format `%s` needs a path. In SQL, add OPTIONS (path '...').", l.Format)
	}
	return nil
}

// InZoneOf heeds the option timeZone.
func InZoneOf(options map[string]string, env source.Env) (source.Env, error) {
	own, _ := splitOptions(options, "timeZone")
	if name := own.Text("timeZone", ""); name != "" {
		var ok bool
		if env.Zone, ok = text.ParseZone(name); !ok {
			return env, option.Invalid.New("The option `timeZone` must be a region such as Europe/Paris, or an offset, but is '%s'.", name)
		}
	}
	return env, nil
}

// open takes a Spec of what the files hold.
func (l Location) open(ctx context.Context, spec source.Spec, partitions []string, env source.Env) (source.Table, error) {
	first := spec
	// One footer says all that a schema needs. The others are read when, and if, their rows are.
	ignoring, _ := splitOptions(spec.Options, ignoreCorruptFiles, ignoreMissingFiles)
	isLazy := spec.Format == "parquet" && len(spec.Files) > 1 && len(ignoring) == 0 && (spec.Schema != nil || !parquet.Merges(spec.Options))
	if isLazy {
		first.Files = spec.Files[:1]
	}
	opened, err := openFiles(ctx, first, env)
	if err != nil {
		return nil, err
	}
	whole := opened.Spec()
	if whole.Files = spec.Files; partitions != nil {
		whole.Partitions, whole.Stored, whole.Schema = partitions, whole.Schema, l.withPartitions(whole, partitions)
	}
	open := func(spec source.Spec) (source.Table, error) { return openFiles(ctx, spec, env) }
	if isLazy {
		return located.New(whole, env, open)
	}
	return located.Opened(whole, env, opened, open, whole.Options[csv.LayoutOption] == "")
}

// withPartitions adds the columns that folders give. Those that the files have too keep their places.
func (l Location) withPartitions(stored source.Spec, partitions []string) []types.Field {
	schema := slices.Clone(stored.Schema)
	for _, name := range partitions {
		is := func(f types.Field) bool { return strings.EqualFold(f.Name, name) }
		column := types.Field{Name: name, Nullable: true}
		if at := slices.IndexFunc(l.Schema, is); at >= 0 {
			column = l.Schema[at]
		} else if l.Format == "" && located.HasCodes(stored.Files, name) {
			column.Type = types.String
		} else {
			column.Type = located.InferType(stored.Files, name)
		}
		if at := slices.IndexFunc(schema, is); at >= 0 {
			schema[at].Type = column.Type
		} else {
			schema = append(schema, column)
		}
	}
	return schema
}
