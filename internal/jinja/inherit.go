package jinja

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/sdk/value"
)

// family is a template and the ones that it extends, child first. They share a
// frame, so a parent sees what its child has set.
type family struct {
	templates []*template
	top       *frame
	// running is the index of the template whose body is being run.
	running int
}

func familyOf(f *frame) *family {
	for ; f != nil; f = f.parent {
		if f.family != nil {
			return f.family
		}
	}
	return &family{}
}

// run executes a template in a frame of its own, and then its parents.
func (r *renderer) run(t *template, top *frame) error {
	if err := r.env.checkNames(t); err != nil {
		return err
	}
	if !t.Opaque && t.Blocks == nil {
		return r.execute(t.Body, top)
	}
	fam := &family{templates: []*template{t}, top: top}
	top.family = fam
	for ; fam.running < len(fam.templates); fam.running++ {
		next := fam.templates[fam.running]
		err := r.within(next, func() error { return r.execute(next.Body, top) })
		r.out.muted = false
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) extend(n *syntax.Extends, f *frame) error {
	fam := familyOf(f)
	switch {
	case len(fam.templates) > fam.running+1:
		return errors.New("extended multiple times")
	case len(fam.templates) > maxRecursion:
		return errRecursion
	}
	parent, err := r.loadTemplate(n.Template, f)
	if err != nil {
		return err
	}
	fam.templates = append(fam.templates, parent)
	r.out.muted = true
	return nil
}

// blockReference is one template's version of a block.
type blockReference struct {
	family *family
	name   string
	level  int
	outer  *frame
}

// block finds the first version of a block from the given level up, or nil.
func (fam *family) block(name string, level int, outer *frame) *blockReference {
	for ; level < len(fam.templates); level++ {
		if fam.templates[level].Blocks[name] != nil {
			return &blockReference{fam, name, level, outer}
		}
	}
	return nil
}

func (r *renderer) block(n *syntax.Block, f *frame) error {
	if r.out.muted {
		return nil
	}
	fam := familyOf(f)
	if !n.Scoped {
		f = fam.top
	}
	b := fam.block(n.Name, 0, f)
	if n.Required && b.parent() == nil {
		return fmt.Errorf("Required block '%s' not found", n.Name)
	}
	return b.run(r)
}

func (b *blockReference) parent() *blockReference { return b.family.block(b.name, b.level+1, b.outer) }

func (b *blockReference) super() value.Value {
	if parent := b.parent(); parent != nil {
		return parent
	}
	return value.Undefined{Message: "there is no parent block called '" + b.name + "'."}
}

func (b *blockReference) run(r *renderer) error {
	t, f := b.family.templates[b.level], b.outer.child()
	f.set("super", b.super())
	return r.within(t, func() error { return r.execute(t.Blocks[b.name].Body, f) })
}

func (*blockReference) TypeName() string { return "BlockReference" }

func (b *blockReference) Attr(name string) (value.Value, bool, error) {
	return b.super(), name == "super", nil
}

func (b *blockReference) invoke(r *renderer, _ []value.Value, _ *value.Dict) (value.Value, error) {
	return r.capture(func() error { return b.run(r) })
}

// templateReference is self, whose attributes are the blocks.
type templateReference struct{ *family }

func (templateReference) TypeName() string { return "TemplateReference" }

func (t templateReference) Attr(name string) (value.Value, bool, error) {
	b := t.block(name, 0, t.top)
	return b, b != nil, nil
}
