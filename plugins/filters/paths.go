package filters

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerPaths() {
	pathFilter("basename", func(p string) value.Value { return p[strings.LastIndexByte(p, '/')+1:] })
	pathFilter("dirname", func(p string) value.Value { return dirname(p, "/") })
	pathFilter("normpath", func(p string) value.Value { return normpath(p) })
	pathFilter("splitext", splitext)
	pathFilter("win_splitdrive", func(p string) value.Value { return value.Tuple{drive(p), p[len(drive(p)):]} })
	pathFilter("win_dirname", func(p string) value.Value { return drive(p) + dirname(p[len(drive(p)):], `\/`) })
	pathFilter("win_basename", func(p string) value.Value {
		return p[max(len(drive(p)), strings.LastIndexAny(p, `\/`)+1):]
	})
	define.Filter("path_join", "paths", pathJoin)
	define.Filter("commonpath", "paths", commonpath)
	define.Test("abs", "s", func(a *define.Args) (value.Value, error) { return path.IsAbs(a.String("s")), nil })
}

func pathFilter(name string, convert func(string) value.Value) {
	define.Filter(name, "path", func(a *define.Args) (value.Value, error) { return convert(pathOf(a, a.Value("path"))), nil })
}

func pathOf(a *define.Args, v value.Value) string {
	p, ok := v.(string)
	if !ok {
		a.Fail(firstUndefined(v))
		a.Fail(errors.New("expected str, bytes or os.PathLike object, not " + value.TypeName(v)))
	}
	return p
}

func dirname(p, separators string) string {
	head := p[:strings.LastIndexAny(p, separators)+1]
	return cmp.Or(strings.TrimRight(head, separators), head)
}

// normpath keeps exactly two leading slashes, which POSIX allows to be special.
func normpath(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") {
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

func splitext(p string) value.Value {
	extension := path.Ext(strings.TrimLeft(p[strings.LastIndexByte(p, '/')+1:], "."))
	return value.Tuple{p[:len(p)-len(extension)], extension}
}

// drive is the drive letter or the \\server\share at the start of a Windows path.
func drive(p string) string {
	plain := strings.ReplaceAll(p, "/", `\`)
	if !strings.HasPrefix(plain, `\\`) {
		if _, size := utf8.DecodeRuneInString(p); strings.HasPrefix(p[size:], ":") {
			return p[:size+1]
		}
		return ""
	}
	parts := 4
	if strings.HasPrefix(strings.ToUpper(plain), `\\?\UNC\`) {
		parts = 6
	}
	names := strings.Split(plain, `\`)
	return p[:len(strings.Join(names[:min(parts, len(names))], `\`))]
}

func pathJoin(a *define.Args) (value.Value, error) {
	if p, ok := a.Value("paths").(string); ok {
		return p, nil
	}
	parts, ok := value.AsSlice(a.Value("paths"))
	if !ok || len(parts) == 0 {
		return nil, errors.New("|path_join expects string or sequence, got " + define.Class(a.Value("paths")) + " instead.")
	}
	joined := ""
	for _, part := range parts {
		switch p := pathOf(a, part); {
		case path.IsAbs(p):
			joined = p
		case joined == "" || strings.HasSuffix(joined, "/"):
			joined += p
		default:
			joined += "/" + p
		}
	}
	return joined, nil
}

func pathNames(p string) []string {
	return slices.DeleteFunc(strings.Split(p, "/"), func(name string) bool { return name == "" || name == "." })
}

func sharedNames(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func commonpath(a *define.Args) (value.Value, error) {
	paths, ok := value.AsSlice(a.Value("paths"))
	if !ok {
		return nil, errors.New("|commonpath expects sequence, got " + define.Class(a.Value("paths")) + " instead.")
	}
	if len(paths) == 0 {
		return nil, errors.New("commonpath() arg is an empty sequence")
	}
	first := pathOf(a, paths[0])
	common := pathNames(first)
	for _, other := range paths[1:] {
		p := pathOf(a, other)
		if path.IsAbs(p) != path.IsAbs(first) {
			return nil, errors.New("Can't mix absolute and relative paths")
		}
		common = common[:sharedNames(common, pathNames(p))]
	}
	if path.IsAbs(first) {
		return "/" + strings.Join(common, "/"), nil
	}
	return strings.Join(common, "/"), nil
}
