package jinja

import (
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// A few of Ansible's filters and tests see more of a value than its content:
// that it is encrypted, or that it is the same object as another.

// Vaults is what a Scope adds to let a template ask about inline !vault values.
type Vaults interface {
	// Ciphertext gives a variable that is defined as one, without decrypting it.
	Ciphertext(name string) (string, bool)
	// WithVaultsClosed gives a variable whose definition holds any, each as {"__ansible_vault": ciphertext}.
	WithVaultsClosed(name string) (v value.Value, found bool, err error)
	// CameFromVault reports whether text that was read is the content of one.
	CameFromVault(text string) bool
}

// sealed marks ciphertext that stands for Ansible's encrypted string.
const sealed value.Marks = 1 << 5

func isSealed(v value.Value) bool {
	text, ok := v.(value.Text)
	return ok && text.Marks&sealed != 0
}

func writesYAML(filter string) bool {
	return fqcn.Short(filter) == "to_yaml" || fqcn.Short(filter) == "to_nice_yaml"
}

// evalSubject leaves an encrypted variable closed for those that take it so.
func (r *renderer) evalSubject(c *callable, subject syntax.Expr, f *frame) (value.Value, error) {
	if name, ok := subject.(*syntax.Name); ok && (c.short == "unvault" || c.short == "vault_encrypted") {
		if vaults, ok := r.scope.(Vaults); ok && !isLocal(name.Name, f) {
			if ciphertext, ok := vaults.Ciphertext(name.Name); ok {
				return value.Text{S: ciphertext, Marks: sealed}, nil
			}
		}
	}
	v, err := r.eval(subject, f)
	if vaults, ok := r.scope.(Vaults); ok && err == nil && writesYAML(c.short) {
		return r.closeVaults(vaults, v, subject, f)
	}
	return v, err
}

// closeVaults puts the ciphertext back wherever subject has only passed an inline vault along.
// It finds those places by working subject out once more, with the vaults left closed.
func (r *renderer) closeVaults(vaults Vaults, open value.Value, subject syntax.Expr, f *frame) (value.Value, error) {
	var names []string
	mutates := false
	syntax.Walk(subject, func(x syntax.Expr) {
		switch x := x.(type) {
		case *syntax.Name:
			names = append(names, x.Name)
		case *syntax.Attr:
			mutates = mutates || py.IsMutator(x.Name)
		}
	})
	inner, holdsVault := f.child(), false
	for _, name := range names {
		if isLocal(name, inner) {
			continue
		}
		v, found, err := vaults.WithVaultsClosed(name)
		if err != nil {
			return nil, err
		}
		if found {
			inner.set(name, v)
			holdsVault = true
		}
	}
	if !holdsVault || mutates {
		return open, nil
	}
	closed, err := r.eval(subject, inner)
	if err != nil { // it needs the text of a vault
		return open, nil
	}
	if open, err = py.Export(open); err != nil {
		return nil, err
	}
	return withClosed(vaults, open, py.Settle(closed)), nil
}

// withClosed replaces each text of open by the closed vault that stands at the same place in closed.
func withClosed(vaults Vaults, open, closed value.Value) value.Value {
	closedDict, _ := closed.(*value.Dict)
	if text, ok := open.(string); ok && closedDict.Has("__ansible_vault") && vaults.CameFromVault(text) {
		return closed
	}
	if d, ok := open.(*value.Dict); ok {
		out := &value.Dict{}
		for key, item := range d.All() {
			out.Set(key, withClosed(vaults, item, closedDict.At(key)))
		}
		return out
	}
	items, isSequence := value.AsSlice(open)
	closedItems, _ := value.AsSlice(closed)
	if view, is := closed.(*py.View); is {
		closedItems = view.Items
	}
	if !isSequence || len(items) != len(closedItems) {
		return open
	}
	out := make([]value.Value, len(items))
	for i, item := range items {
		out[i] = withClosed(vaults, item, closedItems[i])
	}
	if _, isTuple := open.(value.Tuple); isTuple {
		return value.Tuple(out)
	}
	return value.NewList(out...)
}

func isLocal(name string, f *frame) bool {
	return f != nil && (f.find(name) != nil || isLocal(name, f.parent))
}

func isVaultEncrypted(r *renderer, a *py.Args) (value.Value, error) {
	if undefined, ok := py.AsUndefined(a.Values[0]); ok {
		return nil, undefined
	}
	text, isText := value.AsString(a.Values[0])
	vaults, ok := r.scope.(Vaults)
	return isSealed(a.Values[0]) || (isText && ok && vaults.CameFromVault(text)), nil
}

// seal calls the vault filter, and marks the result if wrap_object asks for that.
func (r *renderer) seal(f Func, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	const wrapPosition = 4
	wrap := value.Truthy(kwargs.At("wrap_object")) || (len(args) > wrapPosition && value.Truthy(args[wrapPosition]))
	v, err := r.callOut(f, args, kwargs)
	if ciphertext, ok := v.(string); ok && wrap {
		r.hasSealed = true
		return value.Text{S: ciphertext, Marks: sealed}, err
	}
	return v, err
}

// dumpYAML calls a filter that writes an anchor for a repeated object. Variables
// share objects where Ansible's do not, so only repeats among the template's own
// copies may show.
func (r *renderer) dumpYAML(f Func, args []value.Value, kwargs *value.Dict) (value.Value, error) {
	if !r.owning || r.hasSealed {
		plain, err := py.Export(args[0]) // this reads lazy views, and refuses what is too large to copy
		if err != nil {
			return nil, err
		}
		if r.hasSealed {
			plain = args[0] // Export drops marks
		}
		args[0], _ = value.Transform(plain, func(leaf value.Value) (value.Value, error) {
			if isSealed(leaf) {
				return value.NewDict("__ansible_vault", value.Str(leaf)), nil
			}
			return leaf, nil
		})
	}
	return r.callOut(f, args, kwargs)
}
