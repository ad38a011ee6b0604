package interpreter

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Plugin is one Python file, with what it may import.
type Plugin struct {
	Kind   string
	Name   string // as tasks or settings call it; a file of filters or tests has none
	Import string // its name as a Python module
	Main   packages.Module
	View   *packages.View
}

// Description is what loading a plugin has shown. The plugin's own code has run by then, so it is the plugin's word.
type Description struct {
	// Failure says why it does not load, and Lacking is the module whose import failed, if that is why.
	Failure, Lacking string
	// Functions are its filters or tests, and whether each is given a template's context.
	Functions map[string]bool
	// Imports are the modules that it has loaded, each after those that it needs. Missing are those that it did not find.
	Imports, Missing []string
	// Documentation has the fragments that it extends filled in.
	Documentation *value.Dict
	// Traits are the plain attributes of its class whose names are in capitals, such as CALLBACK_TYPE.
	Traits *value.Dict
}

// A transcript has the digest of each answer that a result rests on.
type transcript map[string]string

func (t *transcript) note(query string, answer []byte) {
	if t != nil {
		(*t)[query] = keyOf(answer)
	}
}

func (t transcript) holdsFor(view *packages.View) (bool, error) {
	for query, digest := range t {
		word, subject, _ := strings.Cut(query, " ")
		if answer, err := aboutPackages(view, word, subject); err != nil || keyOf(answer) != digest {
			return false, err
		}
	}
	return true, nil
}

// A memo is a result of an earlier run. A few are kept under one key, for projects that have other packages.
type memo struct {
	Asked  transcript
	Result []byte
}

const memosKept = 4

// remembered returns what compute gave before, if all that it asked about packages still has the same answers.
func (r *Runtime) remembered(key string, view *packages.View, isUsable func([]byte) bool, compute func(*transcript) ([]byte, error)) ([]byte, error) {
	var memos []memo
	if kept, ok := r.store().get(key); ok {
		_ = json.Unmarshal(kept, &memos) // it has its checksum
	}
	for _, m := range memos {
		// An error is for compute to find, if it still asks that.
		if holds, _ := m.Asked.holdsFor(view); holds && isUsable(m.Result) {
			return m.Result, nil
		}
	}
	asked := transcript{}
	result, err := compute(&asked)
	if err == nil {
		kept, _ := json.Marshal(append([]memo{{asked, result}}, memos[:min(len(memos), memosKept-1)]...))
		r.store().put(key, kept)
	}
	return result, err
}

func (p *Plugin) header(more ...value.Value) []byte {
	wire, _ := protocol.AppendValue(nil, value.NewDict(append([]value.Value{"kind", p.Kind, "name", p.Name, "import", p.Import}, more...)...))
	return wire
}

// Describe loads a plugin with no host. An error means that it was stopped, or that a package has changed.
func (r *Runtime) Describe(p *Plugin) (*Description, error) {
	key := keyOf(r.identity(), p.header(), []byte(p.Main.File), []byte(p.Main.Shown), p.Main.Source)
	wire, err := r.remembered(key, p.View, func([]byte) bool { return true }, func(asked *transcript) ([]byte, error) {
		instance, wire, err := r.runOnBase(&library{runtime: r, plugin: p, header: p.header(), asked: asked}, []byte("describe"))
		if err == nil {
			instance.Close()
		}
		return wire, err
	})
	if err != nil {
		return nil, err
	}
	const largest = 4 << 20
	if len(wire) > largest {
		return nil, fmt.Errorf("its description is larger than %d MiB", largest>>20)
	}
	v, err := protocol.ParseValue(wire)
	all, _ := v.(*value.Dict)
	d := &Description{Functions: map[string]bool{}, Imports: texts(all.At("imports")), Missing: texts(all.At("missing"))}
	d.Failure, _ = all.At("failure").(string)
	d.Lacking, _ = all.At("lacking").(string)
	d.Documentation, _ = all.At("documentation").(*value.Dict)
	d.Traits, _ = all.At("traits").(*value.Dict)
	functions, _ := all.At("functions").(*value.Dict)
	for name, takesContext := range functions.All() {
		d.Functions[value.Str(name)] = value.Truthy(takesContext)
	}
	return d, err
}

func texts(v value.Value) (all []string) {
	items, _ := value.AsSlice(v)
	for _, item := range items {
		all = append(all, value.Str(item))
	}
	return all
}

// Program returns a plugin ready to run. ansibleVersion is what it is told.
func (r *Runtime) Program(p *Plugin, d *Description, ansibleVersion string, limits guest.Limits) (*guest.Program, error) {
	compiled, err := r.compiled()
	if err != nil {
		return nil, err
	}
	image, err := r.imageOf(p, d.Imports)
	if err != nil {
		return nil, err
	}
	header := p.header("ansible_version", ansibleVersion)
	if p.Kind != protocol.KindModule {
		header = p.header("ansible_version", ansibleVersion, "options", d.Documentation.At("options"))
	}
	return compiled.Program(image, (&library{runtime: r, plugin: p, header: header}).answer, limits), nil
}

// imageOf returns an image with as many of some modules as can be imported without a host. Plugins that import the same share it.
func (r *Runtime) imageOf(p *Plugin, imports []string) (*guest.Image, error) {
	var image *guest.Image
	isThere := func(key []byte) bool {
		if known, ok := r.images.Load(string(key)); ok {
			image = known.(*guest.Image)
		} else if image = r.store().image(string(key)); image != nil {
			r.images.Store(string(key), image)
		}
		return image != nil
	}
	// It must not depend on the plugin, whose file the guest therefore cannot ask for.
	anyone := &Plugin{View: p.View}
	_, err := r.remembered(keyOf(r.identity(), []byte(strings.Join(imports, " "))), p.View, isThere, func(asked *transcript) ([]byte, error) {
		// A round that leaves a module out has run part of it, so only the next can be kept. The list shrinks each time.
		for names := strings.Join(imports, " "); ; {
			instance, clean, err := r.runOnBase(&library{runtime: r, plugin: anyone, asked: asked}, []byte("preload\x00"+names))
			if err != nil {
				return nil, err
			}
			if string(clean) == names || names == "" {
				defer instance.Close()
				key := keyOf(r.identity(), []byte(names), asked.digest())
				if image, err = r.store().putImage(key, instance.Memory()); err == nil {
					r.images.Store(key, image)
				}
				return []byte(key), err
			}
			instance.Close()
			if len(clean) >= len(names) {
				clean = nil
			}
			names = string(clean)
		}
	})
	return image, err
}

func (t transcript) digest() []byte {
	var parts [][]byte
	for _, query := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, []byte(query), []byte(t[query]))
	}
	return []byte(keyOf(parts...))
}

// HasSyntaxError reports whether it fails to load for a reason that no host or grant can remove.
func (d *Description) HasSyntaxError() bool {
	class, _, _ := strings.Cut(d.Failure, ":")
	return class == "SyntaxError" || class == "IndentationError" || class == "TabError"
}
