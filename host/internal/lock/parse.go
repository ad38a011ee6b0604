package lock

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Parse reads a lock's text. It refuses whatever it does not know.
func Parse(data []byte, path string) (*File, error) {
	v, err := yaml.Load(data, path, 0)
	if err != nil {
		return nil, err
	}
	top, _ := v.(*value.Dict)
	if found, _ := top.At("version").(int64); found < 1 || found > latestVersion {
		return nil, diag.Errorf(value.Pos{File: path}, "this wasible reads a lock with \"version: 1\" up to %d, not %s", latestVersion, value.Repr(top.At("version")))
	}
	f := &File{Plugins: map[string]*Plugin{}}
	return f, each(top, func(key string, v value.Value) error {
		switch key {
		case "version":
			return nil
		case "unsandboxed":
			return f.parseUnsandboxed(v)
		case "python":
			return f.parsePython(v)
		case "packages":
			return f.parsePackages(v)
		case "plugins":
			return each(v, func(name string, v value.Value) error {
				p := &Plugin{Grants: map[Entry]protocol.Needs{}}
				f.Plugins[name] = p
				if err := each(v, p.set); err != nil {
					return err
				}
				return p.check()
			})
		}
		return errUnknownKey
	})
}

var errUnknownKey = errors.New("unknown key")

// each visits a mapping, and gives an error the place of its key.
func each(mapping value.Value, visit func(key string, v value.Value) error) error {
	dict, ok := mapping.(*value.Dict)
	if !ok && mapping != nil {
		return errors.New("expected a mapping")
	}
	for key, v := range dict.All() {
		err := visit(value.Str(key), v)
		if _, placed := errors.AsType[*diag.Error](err); placed {
			return err
		} else if err != nil {
			return diag.Errorf(dict.KeyPos(key), "%s: %w", value.Str(key), err)
		}
	}
	return nil
}

func (p *Plugin) check() error {
	switch {
	case len(p.Digest) != len(Digest(nil)):
		return errors.New("it needs a digest: sha256: and 64 hex digits")
	case (p.Key == "") != (p.Artifact == ""):
		return errors.New("a key and an artifact go together")
	}
	return nil
}

func (p *Plugin) set(key string, v value.Value) (err error) {
	switch kind, plural := strings.CutSuffix(key, "s"); {
	case key == "shadows":
		return p.setShadows(v)
	case key == "withheld":
		p.Withheld, err = parseNames(v)
		return err
	case key == "asked":
		return eachEntry(v, func(entry Entry, v value.Value) error { return putNeeds(&p.Asked, entry, v) })
	case key == "aliases":
		return eachEntry(v, p.setAliases)
	case plural && slices.Contains(manifest.Kinds, kind):
		return each(v, func(name string, v value.Value) error { return putNeeds(&p.Grants, Entry{kind, name}, v) })
	}
	return setField(p.fields(), key, v)
}

func putNeeds(all *map[Entry]protocol.Needs, entry Entry, v value.Value) error {
	var parsed protocol.Needs
	err := parseNeeds(v, &parsed)
	put(all, entry, parsed)
	return err
}

func parseNeeds(v value.Value, n *protocol.Needs) error {
	if err := manifest.FromValue(v, n); err != nil {
		return err
	}
	return manifest.CheckNeeds(n)
}

func (p *Plugin) setAliases(entry Entry, options value.Value) error {
	put(&p.Aliases, entry, map[string][]string{})
	return each(options, func(option string, v value.Value) (err error) {
		p.Aliases[entry][option], err = parseNames(v)
		return err
	})
}

func (p *Plugin) setShadows(v value.Value) error {
	malformed := errors.New("expected a list such as [module copy, filter to_json]")
	names, err := parseNames(v)
	if err != nil {
		return malformed
	}
	for _, name := range names {
		entry, ok := parseEntry(name)
		if !ok {
			return malformed
		}
		p.Shadows = append(p.Shadows, entry)
	}
	return nil
}

func eachEntry(mapping value.Value, visit func(Entry, value.Value) error) error {
	return each(mapping, func(key string, v value.Value) error {
		entry, ok := parseEntry(key)
		if !ok {
			return errors.New("expected a key such as \"module copy\"")
		}
		return visit(entry, v)
	})
}

func parseEntry(text string) (Entry, bool) {
	kind, name, _ := strings.Cut(text, " ")
	return Entry{kind, name}, name != "" && slices.Contains(manifest.Kinds, kind)
}

func parseNames(v value.Value) (names []string, err error) {
	items, ok := value.AsSlice(v)
	if !ok {
		return nil, fmt.Errorf("expected a list, not %s", value.TypeName(v))
	}
	for _, item := range items {
		names = append(names, value.Str(item))
	}
	return names, nil
}
