package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/value"
)

const systemPython = "/usr/bin/python3"

// pythonProgram runs on Python 2 as well. It only looks for _ssl, as loading that takes as long as starting Python.
const pythonProgram = `import sys;print("%s %s %s %s %s" % tuple(sys.version_info));print(sys.executable);` +
	`new = sys.version_info[0] > 2;print(sys.implementation.name if new else sys.subversion[0]);` +
	`(any(f.find_spec("_ssl", None) for f in sys.meta_path) if new else __import__("_ssl")) and sys.stdout.write("ssl")`

// pythonReport gives the lines that pythonProgram prints; all are empty on a host without Python.
func (h *host) pythonReport() (lines [4]string) {
	words, _ := shlex.Split(h.interpreter)
	discovered := cmp.Or(strings.Join(h.Glob(systemPython), ""), strings.Join(h.Glob("/usr/libexec/platform-python"), ""),
		h.Which("python3"), h.Which("python"))
	sslModules := h.Glob("/usr/lib*/python3.*/lib-dynload/_ssl.*")
	h.uname() // asked for now, as no Python may start before the system is known
	if h.Waiting() {
		return lines
	}
	if len(words) > 0 && !strings.HasPrefix(h.interpreter, "auto") {
		discovered = words[len(words)-1] // "/usr/bin/env python3" too
	}
	if h.isPythonInstaller(discovered) {
		if discovered = h.Which("python3"); discovered == systemPython || h.Waiting() {
			return lines
		}
	}
	if discovered == systemPython && len(sslModules) > 0 {
		// Python tells its version ten times as fast as it starts.
		if quick, known := systemPythonReport(h.Output(systemPython, "-V"), sslModules); known || h.Waiting() {
			return quick
		}
	}
	if discovered != "" {
		report := h.Ask(program.AsQuery(program.Verbatim(discovered, "-ESc", pythonProgram)))
		copy(lines[:], strings.Split(string(report.Stdout), "\n"))
	}
	return lines
}

// systemPythonReport knows the report of a final release of CPython that has one of the ssl modules.
func systemPythonReport(version string, sslModules []string) (lines [4]string, known bool) {
	rest, is3 := strings.CutPrefix(version, "Python 3.")
	minor, micro, _ := strings.Cut(rest, ".")
	hasSSL := slices.ContainsFunc(sslModules, func(module string) bool { return strings.Contains(module, "/python3."+minor+"/") })
	if _, err := strconv.ParseUint(micro, 10, 16); !is3 || !hasSSL || err != nil {
		return lines, false
	}
	return [4]string{"3 " + minor + " " + micro + " final 0", systemPython, "cpython", "ssl"}, true
}

func python(h *host, facts *value.Dict) {
	if !h.wants("python") {
		return
	}
	report := h.pythonReport()
	v := strings.Fields(report[0])
	if len(v) != 5 {
		return
	}
	major, minor, micro, serial := number(v[0]), number(v[1]), number(v[2]), number(v[4])
	facts.Set("python", value.NewDict(
		"version", value.NewDict("major", major, "minor", minor, "micro", micro, "releaselevel", v[3], "serial", serial),
		"version_info", value.NewList(major, minor, micro, v[3], serial),
		"executable", report[1], "has_sslcontext", report[3] == "ssl", "type", report[2]))
}
