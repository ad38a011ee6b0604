package sources

import (
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

type inventoryPlugin struct{ *runner }

// Parse implements inventory.Plugin.
func (p inventoryPlugin) Parse(source string, isNamed bool, soFar *inventory.View) (*inventory.Content, error) {
	if p.parts.Surveying && isNamed {
		return soFar.Content(), nil
	} else if p.parts.Surveying {
		return nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	answer, err := p.call(value.NewDict("source", source, "is_named", isNamed), soFar, true)
	content, isContent := answer.(*value.Dict)
	if !isContent {
		return nil, err
	}
	at := value.Pos{File: source}
	return &inventory.Content{Hosts: p.decodeMembers(content.At("hosts"), false, at), Groups: p.decodeMembers(content.At("groups"), true, at)}, nil
}
