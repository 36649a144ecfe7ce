package python

import (
	"context"
	"encoding/json"

	"github.com/virga/virga/internal/data/types"
	"github.com/virga/virga/internal/function"
)

// The Kinds of the functions that take a stream's rows.
const (
	ForEach      = -2 // a Transformer
	ForEachBatch = -3 // a Callback
)

// Callback is a function that has a process to itself, so what it keeps lasts from one call to the next.
type Callback struct {
	site    *site
	process *process
}

// NewCallback starts a function's process.
func NewCallback(env function.Env, d Definition) (*Callback, error) {
	s, err := newSite(env, d.Encode(), nil, types.Null, nil)
	if err != nil {
		return nil, err
	}
	p, err := start(s.libraries)
	return &Callback{s, p}, err
}

// Call gives the function a batch, as a relation of the session at a URL. After an error it cannot be called again.
func (c *Callback) Call(ctx context.Context, url, relation string, batch int64) error {
	request, _ := json.Marshal(map[string]any{"url": url, "relation": relation, "batch": batch}) // Strings and numbers always encode.
	c.site.ctx = ctx
	return c.process.call(c.site, callBack, request, nil)
}

// Close ends the process.
func (c *Callback) Close() { c.process.end() }
