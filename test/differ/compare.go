package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// absent stands for a key or file that only the other side has.
const absent = "(absent)"

// difference is one place where the outcomes of a pair differ. The values are JSON.
type difference struct {
	path             []string
	ansible, wasible string
	excuse           *excuse
}

// verdict is a pair with its normalised outcomes and all their differences.
type verdict struct {
	pair
	ansible, wasible map[string]any
	differences      []difference
}

func compare(p pair, ansible, wasible outcome) verdict {
	v := verdict{pair: p, ansible: normalised(ansible), wasible: normalised(wasible)}
	v.ansible["status"], v.wasible["status"] = ansible.status(), wasible.status()
	dropPython(v.ansible, v.wasible)
	v.differences = differences(nil, v.ansible, v.wasible)
	for i := range v.differences {
		v.differences[i].excuse = findExcuse(v, v.differences[i])
	}
	if ansible.Stopped != "" || wasible.Stopped != "" {
		v.ansible["output"], v.wasible["output"] = ansible.Stopped, wasible.Stopped
	}
	return v
}

func (o outcome) status() string {
	if o.Stopped != "" {
		return "stopped"
	}
	for _, status := range []string{"unreachable", "failed", "skipped", "changed"} {
		if o.Result[status] == true {
			return status
		}
	}
	return "ok"
}

var pythonException = regexp.MustCompile(`\[Errno -?\d+\]|Traceback \(most recent|<urlopen error|<class '|\b[A-Z]\w+(Error|Exception)\b|` +
	`invalid literal for int|object has no attribute|codec can't|does not match format|at position \d+|An unknown error occurred`)

// dropPython removes tracebacks, and the wording of failures that quote a Python exception.
func dropPython(ansible, wasible map[string]any) {
	theirs, ours := ansible["result"].(map[string]any), wasible["result"].(map[string]any)
	_, crashed := theirs["module_stderr"]
	delete(theirs, "exception")
	delete(theirs, "traceback")
	delete(ours, "exception")
	if ansible["status"] != "failed" || wasible["status"] != "failed" {
		return
	}
	message := fmt.Sprint(theirs["msg"])
	if crashed || strings.HasPrefix(message, "Unexpected failure during module execution") {
		clear(theirs) // all of it describes the crash
		clear(ours)
	} else if pythonException.MatchString(message) && ours["msg"] != nil {
		theirs["msg"] = ours["msg"]
	}
}

func differences(path []string, ansible, wasible any) []difference {
	theirs, ours := children(ansible), children(wasible)
	if theirs == nil || ours == nil {
		if asJSON(ansible) == asJSON(wasible) {
			return nil
		}
		return []difference{{path: path, ansible: asJSON(ansible), wasible: asJSON(wasible)}}
	}
	keys := maps.Clone(theirs)
	maps.Copy(keys, ours)
	var found []difference
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		below := append(slices.Clone(path), key)
		a, inTheirs := theirs[key]
		w, inOurs := ours[key]
		switch {
		case !inTheirs:
			found = append(found, difference{path: below, ansible: absent, wasible: asJSON(w)})
		case !inOurs:
			found = append(found, difference{path: below, ansible: asJSON(a), wasible: absent})
		default:
			found = append(found, differences(below, a, w)...)
		}
	}
	return found
}

// children returns the parts of a dict or a list of dicts. Other values are compared whole.
func children(v any) map[string]any {
	list, _ := v.([]any)
	if len(list) == 0 || children(list[0]) == nil {
		dict, _ := v.(map[string]any)
		return dict
	}
	items := map[string]any{}
	for i, item := range list {
		items[fmt.Sprintf("[%d]", i)] = item
	}
	return items
}

func (d difference) where() string { return strings.Join(d.path, ".") }

// faults are the differences that have no excuse.
func (v verdict) faults() []difference {
	return slices.DeleteFunc(slices.Clone(v.differences), func(d difference) bool { return d.excuse != nil })
}
