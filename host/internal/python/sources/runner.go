package sources

import (
	"context"
	"fmt"
	"sync"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// A runner calls one plugin. Calls take turns, so that all reach the same instance.
type runner struct {
	*Plugins
	plugin     *python.Plugin
	definition *catalog.Definition

	mu      sync.Mutex
	seen    inventory.Version // of the inventory that the instance knows
	written written
	warned  bool // of text that looks like a template
	runsAt  map[inventory.Stage]bool
}

// call tells the plugin of the inventory's hosts and groups if they have changed, or isFresh. The caller holds r.mu.
func (r *runner) call(request *value.Dict, view *inventory.View, isFresh bool) (value.Value, error) {
	ctx := context.Background()
	if err := r.definition.Load(ctx); err != nil {
		return nil, err
	}
	if version := view.Version(); version != r.seen || isFresh {
		r.seen = version
		request.Set("inventory", encodeContent(view.Content()))
	}
	c := r.controller(view)
	c.written = r.written
	c.dir, _ = request.At("path").(string)
	answer, err := r.definition.Call(ctx, catalog.Caller{Controller: c}, nil, request)
	if err != nil {
		r.seen = inventory.Version{} // the instance may be gone
		return nil, fmt.Errorf("%s has failed: %w", r.definition, err)
	}
	return answer, nil
}
