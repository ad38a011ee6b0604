package unsandboxed

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// launcher runs a module from the payload. Its arguments come on standard input.
const launcher = `import runpy, sys
payload, module = sys.argv[1:]
sys.path[0:1] = [payload]
del sys.argv[1:]
runpy.run_module(module, run_name="__main__", alter_sys=True)`

const jsonArgsMarker = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"

// run returns the module's result. The error is the connection's or the context's.
func (m *Module) run(ctx context.Context, task catalog.Task, version string) (*value.Dict, error) {
	results, err := task.Target.Do(ctx, []target.Op{{Op: protocol.Op{Op: protocol.OpTemp, Name: "module"}}})
	var ops []target.Op
	if err == nil && results[0].Error == nil {
		if ops, err = m.operations(task, version, results[0].Path); err != nil {
			return value.NewDict("failed", true, "msg", err.Error()), nil
		}
		results, err = task.Target.Do(ctx, ops)
	}
	if err != nil {
		return nil, err
	}
	for _, result := range results {
		if result.Error != nil {
			return value.NewDict("failed", true, "msg", "cannot run the module "+m.Name+": "+result.Error.Message), nil
		}
	}
	return parseResult(results[len(results)-1]), nil
}

// operations put the module in dir and run it.
func (m *Module) operations(task catalog.Task, version, dir string) ([]target.Op, error) {
	args := task.Options.Clone()
	args.Update(value.NewDict(
		"_ansible_check_mode", task.Check, "_ansible_diff", task.Diff, "_ansible_no_log", task.NoLog,
		"_ansible_verbosity", task.Verbosity, "_ansible_version", version, "_ansible_module_name", m.Name,
		"_ansible_debug", false, "_ansible_tmpdir", dir, "_ansible_remote_tmp", dir, "_ansible_keep_remote_files", false,
	))
	write := func(name string, data []byte) target.Op {
		return target.Op{Op: protocol.Op{Op: protocol.OpWrite, Path: path.Join(dir, name), Data: data, Mode: new(0o700)}}
	}
	run := func(input string, argv ...string) target.Op {
		return target.Op{Op: protocol.Op{Op: protocol.OpExec, Argv: argv, Data: []byte(input)}}
	}
	if m.library != nil {
		payload, zipErr := m.payload()
		input, err := pyjson.Dumps(value.NewDict("ANSIBLE_MODULE_ARGS", args), pyjson.Options{})
		python, varErr := interpreter(task, []string{"python3"}, "python")
		return []target.Op{
			write("payload.zip", payload), run(input, append(python, "-c", launcher, path.Join(dir, "payload.zip"), m.main)...),
		}, errors.Join(zipErr, err, varErr)
	}
	shebang, err := m.shebang(task)
	if err != nil {
		return nil, err
	}
	text, err := pyjson.Dumps(args, pyjson.Options{})
	source, argv := m.source, append(shebang, path.Join(dir, "module"))
	switch {
	case isBinary(source) || bytes.Contains(source, []byte("WANT_JSON")):
	case bytes.Contains(source, []byte(jsonArgsMarker)):
		return []target.Op{write("module", bytes.ReplaceAll(source, []byte(jsonArgsMarker), []byte(text))), run("", argv...)}, err
	default:
		text = ""
		for key, v := range args.All() {
			text += value.Str(key) + "=" + shlex.Quote(value.Str(v)) + " "
		}
	}
	return []target.Op{write("module", source), write("args", []byte(text)), run("", append(argv, path.Join(dir, "args"))...)}, err
}

var pythonName = regexp.MustCompile(`^python[\d.]*$`)

// shebang returns the words that run a script, so that a noexec folder does not matter.
func (m *Module) shebang(task catalog.Task) ([]string, error) {
	first, _, _ := bytes.Cut(m.source, []byte("\n"))
	line, ok := strings.CutPrefix(string(first), "#!")
	words := strings.Fields(line)
	if !ok || len(words) == 0 {
		return nil, nil
	}
	name, fallback := path.Base(words[0]), words[:1:1]
	if pythonName.MatchString(name) {
		name, fallback = "python", []string{"python3"}
	}
	program, err := interpreter(task, fallback, name)
	return append(program, words[1:]...), err
}

// interpreter returns the words of the host's ansible_NAME_interpreter, or else fallback.
func interpreter(task catalog.Task, fallback []string, name string) ([]string, error) {
	if task.TargetVar == nil {
		return fallback, nil
	}
	given, err := task.TargetVar("ansible_" + name + "_interpreter")
	if given == "" || strings.HasPrefix(given, "auto") {
		return fallback, err
	}
	return strings.Fields(given), err
}

// zip packs the library, with the __init__.py files that make its folders packages.
func (m *Module) zip() ([]byte, error) {
	files := maps.Clone(m.library)
	for name := range m.library {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, ok := files[dir+"/__init__.py"]; !ok {
				files[dir+"/__init__.py"] = nil
			}
		}
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// parseResult reads the JSON object in a module's output, which may have other lines around it.
func parseResult(ran protocol.Result) *value.Dict {
	stdout := string(ran.Stdout)
	start, end := strings.Index("\n"+stdout, "\n{"), strings.LastIndexByte(stdout, '}')
	if start >= 0 && end > start {
		if parsed, err := pyjson.Loads(stdout[start : end+1]); err == nil {
			result, _ := parsed.(*value.Dict)
			for _, key := range result.Keys() {
				if name := value.Str(key); strings.HasPrefix(name, "_ansible_") || slices.Contains([]string{"add_host", "add_group", "invocation"}, name) {
					result.Delete(key)
				}
			}
			return result
		}
	}
	return value.NewDict("failed", true, "rc", cmp.Or(ran.RC, 1), "module_stdout", stdout, "module_stderr", string(ran.Stderr),
		"msg", fmt.Sprintf("MODULE FAILURE\nIt ended with status %d and printed no JSON. See stdout/stderr for the exact error", ran.RC))
}
