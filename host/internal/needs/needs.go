// Package needs takes a plugin's needs apart, so that an operator can read, compare and narrow them.
package needs

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const controllerPrefix = "controller."

// Item is one scope of one need, such as a path that may be written.
type Item struct {
	Need  string // as in a manifest, with "controller." in front of the controller's
	scope value.Value
	// listed says that the need is a list of such scopes.
	listed bool
}

// List is a set of needs, in the manifest's order.
type List []Item

// Split takes needs apart.
func Split(n protocol.Needs) List {
	all, _ := manifest.ToValue(&n) // it was read from the same form
	return split("", all.(*value.Dict))
}

func split(prefix string, needs *value.Dict) (items List) {
	for key, v := range needs.All() {
		switch need := prefix + value.Str(key); v := v.(type) {
		case *value.Dict:
			items = append(items, split(need+".", v)...)
		case *value.List:
			for _, scope := range v.Items {
				items = append(items, Item{need, scope, true})
			}
		default:
			items = append(items, Item{need, v, false})
		}
	}
	return items
}

// Join is the reverse of Split.
func (l List) Join() (n protocol.Needs, err error) {
	controller := &value.Dict{}
	all := value.NewDict("controller", controller)
	for _, item := range l {
		place, scope := all, item.scope
		key, onController := strings.CutPrefix(item.Need, controllerPrefix)
		if onController {
			place = controller
		}
		if item.listed {
			earlier, _ := value.AsSlice(place.At(key))
			scope = value.NewList(append(earlier, scope)...)
		}
		place.Set(key, scope)
	}
	err = manifest.FromValue(all, &n)
	return n, err
}

// Without returns the items that other lacks.
func (l List) Without(other List) List {
	known := map[string]bool{}
	for _, item := range other {
		known[item.key()] = true
	}
	return slices.DeleteFunc(slices.Clone(l), func(item Item) bool { return known[item.key()] })
}

// key leaves out the reason that is given for a shell: a new reason is not a new need.
func (i Item) key() string {
	if !i.listed {
		return i.Need
	}
	return i.Need + " " + value.Repr(i.scope)
}

// Has reports whether any item is of this need.
func (l List) Has(need string) bool {
	return slices.ContainsFunc(l, func(item Item) bool { return item.IsOf(need) })
}

// Drop returns the items of all other needs. "controller" stands for all of the controller's.
func (l List) Drop(need string) List {
	return slices.DeleteFunc(slices.Clone(l), func(item Item) bool { return item.IsOf(need) })
}

// Only returns the items of one need.
func (l List) Only(need string) List { return l.Without(l.Drop(need)) }

// IsOf reports whether the item is of a need, or of one within it.
func (i Item) IsOf(need string) bool { return strings.HasPrefix(i.Need+".", need+".") }
