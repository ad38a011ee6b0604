package interpreter

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/plugins/python"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var stdlib = sync.OnceValue(func() fs.FS {
	archive, _ := zip.NewReader(bytes.NewReader(python.Stdlib), int64(len(python.Stdlib))) // a test opens it
	return archive
})

// A library answers the queries of one plugin, each a word, a space and a subject. lib/_boot.py reads the answers.
// The zero library has only our Python and the standard library, and leaves compiling to the guest.
type library struct {
	runtime *Runtime
	plugin  *Plugin
	header  []byte
	// asked, if set, notes each query whose answer depends on this machine.
	asked *transcript
}

// The first byte of an answer.
const (
	nothing  = "-"
	isCode   = "c"
	isSource = "s"
	isFile   = "f"
	isFolder = "d"
)

func (l *library) answer(query []byte, offClock func(func())) ([]byte, error) {
	const mostQueries = 20_000
	if l.asked != nil && len(*l.asked) > mostQueries {
		return nil, fmt.Errorf("asked for more than %d modules and files while it was loaded", mostQueries)
	}
	word, subject, _ := strings.Cut(string(query), " ")
	switch word {
	case "module":
		return l.module(subject, offClock)
	case "source":
		return l.module(subject, nil)
	case "yaml":
		return parseYAML(subject), nil
	}
	if l.plugin == nil {
		return []byte(nothing), nil
	}
	switch word {
	case "plugin":
		return l.header, nil
	case "zone":
		seconds, _ := strconv.ParseInt(subject, 10, 64)
		name, offset := time.Unix(seconds, 0).Zone()
		return fmt.Appendf(nil, "%d %t %s", offset, time.Unix(seconds, 0).IsDST(), name), nil
	}
	answer, err := aboutPackages(l.plugin.View, word, subject)
	l.asked.note(string(query), answer)
	return answer, err
}

func aboutPackages(view *packages.View, word, subject string) ([]byte, error) {
	switch word {
	case "module":
		m, err := view.Module(subject)
		return encode(m, isSource), err
	case "version":
		version, err := view.Version(subject)
		return []byte(version), err
	case "file":
		switch data, names, err := view.File(subject); {
		case data != nil:
			return append([]byte(isFile), data...), nil
		case names != nil:
			return []byte(isFolder + strings.Join(names, "/")), nil
		default:
			return []byte(nothing), err
		}
	}
	return nil, fmt.Errorf("asked its library %q", word)
}

func encode(m packages.Module, form string) []byte {
	if m.File == "" {
		return []byte(nothing + m.Lack)
	}
	return slices.Concat(fmt.Appendf(nil, "%s%t\x00%s\x00%s\x00", form, m.IsPackage, m.File, cmp.Or(m.Shown, m.File)), m.Source)
}

// module looks in our stand-ins, the standard library, our runtime and Ansible's API, the plugin's packages, and last in our fallbacks.
// With offClock it compiles the source.
func (l *library) module(name string, offClock func(func())) (answer []byte, err error) {
	stem := strings.ReplaceAll(name, ".", "/")
	m := within(python.Lib(), "standins/", stem)
	if m.File == "" {
		if m = within(stdlib(), "", stem); m.File != "" {
			return encode(m, isCode), nil
		}
	}
	if top, _, _ := strings.Cut(name, "."); m.File == "" && (top == "wasible" || top == "ansible") {
		m = within(python.Lib(), "", stem)
	}
	if m.File == "" && l.plugin != nil {
		if m, err = l.fromPackages(name, stem); err != nil {
			return nil, err
		}
	}
	var code []byte
	if offClock != nil && l.runtime != nil && len(m.Source) > 0 {
		offClock(func() { code = l.runtime.compile(cmp.Or(m.Shown, m.File), m.Source) })
	}
	if len(code) > 0 {
		m.Source = code
		return encode(m, isCode), nil
	}
	return encode(m, isSource), nil
}

func (l *library) fromPackages(name, stem string) (packages.Module, error) {
	if name == "__main__" {
		return l.plugin.Main, nil
	}
	m, err := l.plugin.View.Module(name)
	l.asked.note("module "+name, encode(m, isSource))
	if m.File != "" || err != nil || l.hasRealParent(name) {
		return m, err
	}
	if fallback := within(python.Lib(), "fallbacks/", stem); fallback.File != "" {
		return fallback, nil
	}
	return m, nil
}

// hasRealParent keeps a fallback from filling a gap in the real package.
func (l *library) hasRealParent(name string) bool {
	dot := strings.LastIndexByte(name, '.')
	if dot < 0 {
		return false
	}
	parent, _ := l.plugin.View.Module(name[:dot])
	return parent.From != nil
}

func within(files fs.FS, folder, stem string) packages.Module {
	for _, name := range []string{stem + "/__init__.py", stem + ".py"} {
		if source, err := fs.ReadFile(files, folder+name); err == nil {
			return packages.Module{File: packages.Root + "lib/" + folder + name, Source: source, IsPackage: name != stem+".py"}
		}
	}
	return packages.Module{}
}

// IsOurs reports whether a top-level name is the standard library's or our own, and so no package's.
func IsOurs(name string) bool {
	return name == "wasible" || within(python.Lib(), "standins/", name).File != "" || within(stdlib(), "", name).File != ""
}

// parseYAML spares plugins PyYAML, which is slow and need not be installed.
func parseYAML(text string) []byte {
	const largest, mostValues = 16 << 20, 1 << 20
	if len(text) > largest {
		return fmt.Appendf(nil, "%sit is larger than %d MiB", nothing, largest>>20)
	}
	v, err := yaml.Load([]byte(text), "", 0)
	if left := mostValues; err == nil && !isWithin(v, &left) {
		err = fmt.Errorf("it has more than %d values", mostValues)
	}
	var wire []byte
	if err == nil {
		wire, err = protocol.AppendValue([]byte(isFile), v)
	}
	if err != nil {
		return []byte(nothing + err.Error())
	}
	return wire
}

// isWithin counts values as they would be written out, since aliases share them.
func isWithin(v value.Value, left *int) bool {
	text, _ := value.AsString(v)
	*left -= 1 + len(text)/64
	items, _ := value.AsSlice(v)
	dict, _ := v.(*value.Dict)
	for key, item := range dict.All() {
		items = append(items, key, item)
	}
	return *left >= 0 && !slices.ContainsFunc(items, func(item value.Value) bool { return !isWithin(item, left) })
}
