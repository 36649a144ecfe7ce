package formats

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/virga/virga/internal/data/option"
	"github.com/virga/virga/internal/data/sqlerr"
	"github.com/virga/virga/internal/data/text"
	"github.com/virga/virga/internal/source"
	"github.com/virga/virga/internal/source/located"
	"github.com/virga/virga/internal/store"
)

var conflictingFolders = sqlerr.Condition{Name: "CONFLICTING_PARTITION_COLUMN_NAMES", SQLState: "KD009"}

// listingOptions are those that every format has, which choose the files.
var listingOptions = []string{"basePath", "modifiedAfter", "modifiedBefore", "pathGlobFilter", "recursiveFileLookup", "timeZone"}

// splitOptions parts the options of some names from the rest.
func splitOptions(given map[string]string, names ...string) (named option.Options, rest map[string]string) {
	named, rest = option.Options{}, maps.Clone(given)
	for key, value := range given {
		if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key) }); at >= 0 {
			named[names[at]] = value
			delete(rest, key)
		}
	}
	return named, rest
}

// listed is a file, and the folders between the table's own and it.
type listed struct {
	store.File
	folders []string
}

func (l listed) partitionColumns() (names []string) {
	for _, folder := range l.folders {
		if name, _, ok := located.Parse(folder); ok {
			names = append(names, name)
		}
	}
	return names
}

// Files returns the files that a table would have.
func (l Location) Files(ctx context.Context, env source.Env) ([]store.File, error) {
	listing, _ := splitOptions(l.Options, listingOptions...)
	env, err := InZoneOf(listing, env)
	if err != nil {
		return nil, err
	}
	files, _, err := l.list(ctx, listing, env)
	return files, err
}

// list returns the files of a table, and the columns that their folders give.
func (l Location) list(ctx context.Context, options option.Options, env source.Env) (files []store.File, partitions []string, err error) {
	wanted, err := fileFilter(options, env)
	if err != nil {
		return nil, nil, err
	}
	var all []listed
	for _, path := range l.Paths {
		some, err := l.listOne(ctx, path, options.Text("basePath", ""))
		if err != nil {
			return nil, nil, err
		}
		all = append(all, slices.DeleteFunc(some, func(file listed) bool { return !wanted(file.File) })...)
	}
	recursive, err := options.Flag("recursiveFileLookup")
	if isPartitioned := l.Table != nil && l.Table.Partitions != nil; (!recursive || isPartitioned) && err == nil {
		all, partitions, err = l.partitioned(all, env)
	}
	for _, file := range all {
		files = append(files, file.File)
	}
	return files, partitions, err
}

func (l Location) listOne(ctx context.Context, path, base string) (all []listed, err error) {
	root, err := store.Resolve(cmp.Or(base, path))
	if err != nil {
		return nil, err
	}
	files := l.Listed
	if files == nil {
		files, err = store.List(ctx, path)
	}
	if sqlerr.Has(err, store.NotFound) && l.Table != nil {
		return nil, nil
	}
	depth := strings.Count(strings.TrimSuffix(root, "/"), "/") + 1
	for _, file := range files {
		if base != "" && !strings.HasPrefix(file.Path, strings.TrimSuffix(root, "/")+"/") {
			return nil, option.Invalid.New("The option `basePath` is %s, but %s is not beneath it.", base, file.Path)
		}
		steps := strings.Split(file.Path, "/")
		folders := steps[min(depth, len(steps)-1) : len(steps)-1]
		if l.Table == nil || !l.Table.Detached[strings.Join(folders, "/")] {
			all = append(all, listed{file, folders})
		}
	}
	return all, err
}

func fileFilter(options option.Options, env source.Env) (func(store.File) bool, error) {
	pattern, after, before := options.Text("pathGlobFilter", "*"), int64(math.MinInt64), int64(math.MaxInt64)
	if !doublestar.ValidatePattern(pattern) {
		return nil, option.Invalid.New("The option `pathGlobFilter`, '%s', is no glob.", pattern)
	}
	for name, limit := range map[string]*int64{"modifiedAfter": &after, "modifiedBefore": &before} {
		if options.Has(name) {
			var ok bool
			if *limit, ok = text.ParseTimestamp([]byte(options[name]), env.Zone); !ok {
				return nil, option.Invalid.New("The option `%s` must be a time such as 2026-01-31T13:00:00, but is '%s'.", name, options[name])
			}
		}
	}
	return func(file store.File) bool {
		return file.Modified > after && file.Modified < before && (pattern == "*" || doublestar.MatchUnvalidated(pattern, path.Base(file.Path)))
	}, nil
}

// partitioned returns the files that count. For Spark's readers, those are the ones in partitions, or else those in no folder.
func (l Location) partitioned(all []listed, env source.Env) (_ []listed, partitions []string, _ error) {
	var model listed
	if l.Table != nil {
		model.Path, partitions = "the table", l.Table.Partitions
	} else if at := slices.IndexFunc(all, func(file listed) bool { return file.partitionColumns() != nil }); at >= 0 {
		model, partitions = all[at], all[at].partitionColumns()
	}
	var kept, left []listed
	for _, file := range all {
		own := file.partitionColumns()
		switch {
		case slices.EqualFunc(own, partitions, strings.EqualFold) && (l.Format == "" || partitions != nil || len(file.folders) == 0):
			kept = append(kept, file)
		case l.Format != "" && own == nil:
			left = append(left, file)
		default:
			return nil, nil, conflictingFolders.New("The folders of %s give the columns %v, but those of %s give %v. Read them apart, or set recursiveFileLookup.",
				model.Path, partitions, file.Path, own)
		}
	}
	if len(left) > 0 && env.Warn != nil {
		env.Warn(fmt.Sprintf("As in Spark, %d files such as %s are not read, since they lie in other folders than the table's. See the option recursiveFileLookup.", len(left), left[0].Path))
	}
	return kept, partitions, nil
}
