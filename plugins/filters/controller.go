package filters

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func registerController() {
	define.Filter("realpath", "path", func(a *define.Args) (value.Value, error) { return resolve(a, pathOf(a, a.Value("path"))), nil })
	define.Filter("relpath", "path, start=None", relpath)
	define.Filter("fileglob", "pathname", fileglob)
	define.Filter("expanduser", "path", expanduser)
	define.Filter("expandvars", "path", expandvars)
	fileTest("exists", true, "")
	fileTest("link_exists", false, "")
	fileTest("file", true, protocol.TypeFile)
	fileTest("directory", true, protocol.TypeDir)
	fileTest("link", false, protocol.TypeLink)
	define.Test("same_file", "f1, f2", sameFile)
	define.Test("vaulted_file", "path", isVaultedFile)
	define.Test("mount", "path", isMount)
}

// onController runs a query. Python takes a file that it may not see to be
// missing, so the only failure is a refusal by the host.
func onController(a *define.Args, op protocol.Op) protocol.Result {
	op.Controller = true
	result, err := a.One(op)
	if plugin.Code(err) == protocol.Refused {
		a.Fail(err)
	}
	return result
}

func stat(a *define.Args, p string, follow bool) *protocol.FileInfo {
	if p == "" {
		return nil
	}
	return onController(a, protocol.Op{Op: protocol.OpStat, Path: p, Follow: follow}).Info
}

func resolve(a *define.Args, p string) string {
	result, err := a.One(protocol.Op{Op: protocol.OpResolve, Controller: true, Path: cmp.Or(p, ".")})
	a.Fail(err)
	return result.Path
}

func environment(a *define.Args, name string) (string, bool) {
	variables, _ := onController(a, protocol.Op{Op: protocol.OpEnv, Name: name}).Value.(*value.Dict)
	return value.AsString(variables.At(name))
}

func fileTest(name string, follow bool, fileType string) {
	define.Test(name, "path", func(a *define.Args) (value.Value, error) {
		info := stat(a, pathOf(a, a.Value("path")), follow)
		return info.Exists() && (fileType == "" || info.Type == fileType), nil
	})
}

func sameFile(a *define.Args) (value.Value, error) {
	var files [2]*protocol.FileInfo
	for i, name := range []string{"f1", "f2"} {
		files[i] = stat(a, pathOf(a, a.Value(name)), true)
		if !files[i].Exists() {
			return nil, errors.New("[Errno 2] No such file or directory: " + value.Repr(a.Value(name)))
		}
	}
	return files[0].Device == files[1].Device && files[0].Inode == files[1].Inode, nil
}

func isMount(a *define.Args) (value.Value, error) {
	p := pathOf(a, a.Value("path"))
	info := stat(a, p, false)
	if !info.Exists() || info.Type == protocol.TypeLink {
		return false, nil
	}
	parent := stat(a, path.Dir(resolve(a, p)), false)
	return parent.Exists() && (parent.Device != info.Device || parent.Inode == info.Inode), nil
}

func relpath(a *define.Args) (value.Value, error) {
	if pathOf(a, a.Value("path")) == "" {
		return nil, errors.New("no path specified")
	}
	absolute := func(v value.Value) []string {
		p := "."
		if v != nil {
			p = pathOf(a, v)
		}
		if !path.IsAbs(p) {
			p = resolve(a, ".") + "/" + p
		}
		return pathNames(path.Clean(p))
	}
	target, start := absolute(a.Value("path")), absolute(a.Value("start"))
	shared := sharedNames(target, start)
	return path.Clean(strings.Repeat("../", len(start)-shared) + strings.Join(target[shared:], "/")), nil
}

func fileglob(a *define.Args) (value.Value, error) {
	pattern := pathOf(a, a.Value("pathname"))
	if pattern == "" {
		return value.NewList(), nil
	}
	matched, err := a.One(protocol.Op{Op: protocol.OpGlob, Controller: true, Path: pattern})
	return value.Strings(slices.DeleteFunc(matched.Paths, func(p string) bool {
		info := stat(a, p, true)
		return !info.Exists() || info.Type != protocol.TypeFile
	})), err
}

func expanduser(a *define.Args) (value.Value, error) {
	p := pathOf(a, a.Value("path"))
	if !strings.HasPrefix(p, "~") {
		return p, nil
	}
	user, _, _ := strings.Cut(p[1:], "/")
	home, found := homeOf(a, user)
	if !found {
		return p, nil
	}
	return cmp.Or(strings.TrimRight(home, "/")+p[1+len(user):], "/"), nil
}

func homeOf(a *define.Args, user string) (string, bool) {
	if user == "" {
		if home, ok := environment(a, "HOME"); ok {
			return home, true
		}
		if self := onController(a, protocol.Op{Op: protocol.OpIdentity}).Identity; self != nil {
			return self.Home, true
		}
	}
	accounts := onController(a, protocol.Op{Op: protocol.OpRead, Path: "/etc/passwd"}).Data
	for line := range strings.Lines(string(accounts)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[0] == user {
			return fields[5], true
		}
	}
	return "", false
}

func expandvars(a *define.Args) (value.Value, error) {
	var out strings.Builder
	for rest := pathOf(a, a.Value("path")); ; {
		before, after, found := strings.Cut(rest, "$")
		out.WriteString(before)
		if !found {
			return out.String(), nil
		}
		parts := define.Groups(`(\w+)|\{([^}]*)\}|`, after)
		text := "$" + parts[0]
		if name := parts[1] + parts[2]; name != "" {
			if set, ok := environment(a, name); ok {
				text = set
			}
		}
		out.WriteString(text)
		rest = after[len(parts[0]):]
	}
}

func isVaultedFile(a *define.Args) (value.Value, error) {
	const header = "$ANSIBLE_VAULT"
	start, err := a.One(protocol.Op{Op: protocol.OpRead, Path: pathOf(a, a.Value("path")), Limit: int64(len(header)), Controller: true})
	return string(start.Data) == header, err
}
