package store

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/virga/virga/internal/data/sqlerr"
)

const icebergFolder = "metadata"

// loggedTables are the tables whose log says which of the files in their folder count, by the folder of that log.
var loggedTables = [...]struct{ log, name string }{
	{"_delta_log", "a Delta Lake table"},
	{icebergFolder, "an Iceberg table"},
	{".hoodie", "a Hudi table"},
	{"_spark_metadata", "the output of a streaming query of Spark's"},
}

func isIcebergLog(name string) bool { return strings.Contains(path.Base(name), ".metadata.json") }

func (v volume) refuseTable(folder, table string) error {
	return sqlerr.Unsupported.New("%s is %s, which virga can neither read nor write.", v.root+folder, table)
}

// refuseTables fails if a folder, or one of the names that are used of its entries, is or lies within a logged table.
func (v volume) refuseTables(ctx context.Context, folder string, entries []entry, used []string) error {
	tables := map[string]string{}
	for _, e := range entries {
		log := e.name
		if isIcebergLog(log) {
			log = path.Dir(log)
		} else if e.kind != folderKind || path.Base(log) == icebergFolder {
			continue
		}
		for _, table := range loggedTables {
			if path.Base(log) == table.log {
				tables[path.Dir(log)] = table.name
			}
		}
	}
	for _, top := range slices.Sorted(maps.Keys(tables)) {
		if slices.ContainsFunc(used, func(name string) bool { return name == top || strings.HasPrefix(name, top+"/") }) {
			return v.refuseTable(path.Join(folder, top), tables[top])
		}
	}
	return v.refuseTablesAt(ctx, append(above(folder), folder))
}

// refuseTablesAt fails if one of some folders is a logged table.
func (v volume) refuseTablesAt(ctx context.Context, folders []string) error {
	var logs []string
	for _, folder := range folders {
		for _, table := range loggedTables {
			logs = append(logs, path.Join(folder, table.log))
		}
	}
	return each(logs, func(i int, log string) error {
		found, err := v.isFolder(ctx, log)
		if found && path.Base(log) == icebergFolder {
			var entries []entry
			entries, err = v.walk(ctx, log, scope{wants: isIcebergLog})
			found = len(entries) > 0
		}
		if found {
			return v.refuseTable(path.Dir(log), loggedTables[i%len(loggedTables)].name)
		}
		return unlessUnseen(err)
	})
}
