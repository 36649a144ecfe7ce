package engine

import (
	"slices"
	"strings"
	"sync"
	"weak"

	"github.com/virga/virga/internal/sql/plan"
	"github.com/virga/virga/internal/store"
)

// allCaches is the caches of the sessions on one cluster, as a write in one outdates those of all.
type allCaches struct {
	mu      sync.Mutex
	entries []weak.Pointer[cache]
}

func (a *allCaches) add(entry *cache) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.entries = append(slices.DeleteFunc(a.entries, func(p weak.Pointer[cache]) bool { return p.Value() == nil }), weak.Make(entry))
}

// changed has the rows computed again that come from at, above or beneath a path, or from anywhere if it is empty.
func (a *allCaches) changed(path string) {
	path, _ = store.Resolve(path) // What is no path is empty.
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, pointer := range a.entries {
		entry := pointer.Value()
		if entry != nil && slices.ContainsFunc(entry.paths, func(own string) bool { return strings.HasPrefix(own, path) || strings.HasPrefix(path, own) }) {
			entry.stale.Store(true)
		}
	}
}

// pathsOf returns where a plan's rows come from, up to any wildcard. That of a table without files is empty.
func (c *caches) pathsOf(root plan.Node) (paths []string) {
	for _, n := range plan.AllWithSubqueries(root) {
		scan, ok := n.(*plan.Scan)
		if !ok {
			continue
		}
		spec := scan.Table.Spec()
		if entry := c.find(scan); entry != nil && isCached(spec) {
			paths = append(paths, entry.paths...)
		}
		for _, path := range spec.Roots {
			path, _ = store.Resolve(path) // What is no path is empty.
			paths = append(paths, path[:strings.IndexAny(path+"*", "*?[{")])
		}
	}
	return paths
}
