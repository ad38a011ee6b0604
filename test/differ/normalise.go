package main

import (
	"cmp"
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// This file hides what differs between two runs of Ansible itself, and nothing else.

var varyingText = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~`), ".<backup>"},
	{regexp.MustCompile(`[^\s'"=]*/(\.ansible/tmp|ansible-tmp-|ansible-moduletmp-|ansible_\w+_payload_|\.?wasible[-._])[^\s'":]*`), "<temporary>"},
	{regexp.MustCompile(pairsFolder + `/\S+/(tmp\w{8}|\.download-\w+/body)$`), "<temporary>"}, // in tmp_dest
	{regexp.MustCompile(`\b(` + ansibleHost + `|` + wasibleHost + `)\b`), "<host>"},
	{regexp.MustCompile(`\b198\.1[89]\.\d+\.[12]\b`), "<address>"},
	{regexp.MustCompile(`SHA256:\S{43}|AAAAC3NzaC1lZDI1NTE5\S{48}`), "<new key>"},
}

// varyingValues are paths whose values vary. Their presence and their type still count.
var varyingValues = regexp.MustCompile(`^result\.(` + strings.Join([]string{
	`(stat|files\[\])\.(inode|dev|version)`,
	`files\[\]\.atime`, // the search itself may move it
	`elapsed|date|cache_update_time`,
	`status\.(\w*(Timestamp\w*|PID)|InvocationID|ControlGroupId|CPUUsageNSec|MemoryCurrent|TasksCurrent|Exec(Start|Reload)\w*)`,
	`ansible_facts\.ansible_(date_time\..*|loadavg\..*|uptime_seconds|memfree_mb|memory_mb\.\w+\.(free|used)|env\.(SSH_\w+|SUDO_COMMAND|XDG_SESSION_ID))`,
	`ansible_facts\.ansible_mounts\[\]\.(\w+_available|\w+_used)`,
}, "|") + `)$`)

// clockText are paths that hold a time as text. Only its shape counts.
var clockText = regexp.MustCompile(`^result\.(start|end|delta)$`)

// unitSets are paths that hold the names of units, which systemd gives in no fixed order.
var unitSets = regexp.MustCompile(`^result\.status\.(After|Before|Requires)$`)

// factSets are paths of lists that Ansible makes from a set.
var factSets = regexp.MustCompile(`\.ansible_(interfaces|virtualization_tech_\w+)$`)

var digit = regexp.MustCompile(`\d`)

// normalised returns an outcome as one tree.
func normalised(o outcome) map[string]any {
	tree := map[string]any{"result": o.Result, "vars": o.Vars, "files": o.Files, "probe": o.Probe}
	for name, part := range tree {
		tree[name] = normalise(name, part, o.Time)
	}
	return tree
}

func normalise(path string, v any, now time.Time) any {
	switch v := v.(type) {
	case map[string]any:
		out := map[string]any{}
		for key, item := range v {
			out[steadyText(key)] = normalise(path+"."+key, item, now)
		}
		return out
	case []any:
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = normalise(path+"[]", item, now)
		}
		if path == "result.files" { // in the order of the disk
			slices.SortFunc(out, func(a, b any) int { return cmp.Compare(asJSON(field(a, "path")), asJSON(field(b, "path"))) })
		} else if strings.Contains(path, ".path_content.") || factSets.MatchString(path) { // of the disk, or of a set
			slices.SortFunc(out, func(a, b any) int { return cmp.Compare(asJSON(a), asJSON(b)) })
		}
		return out
	case json.Number:
		seconds, _ := v.Float64()
		if varyingValues.MatchString(path) {
			return "<number>"
		} else if math.Abs(seconds-float64(now.Unix())) < 24*60*60 {
			return "<now>"
		}
	case string:
		if varyingValues.MatchString(path) {
			return "<text>"
		} else if clockText.MatchString(path) {
			return digit.ReplaceAllString(v, "0")
		} else if unitSets.MatchString(path) {
			return strings.Join(slices.Sorted(strings.FieldsSeq(v)), " ")
		}
		return steadyText(v)
	}
	return v
}

func steadyText(text string) string {
	for _, rule := range varyingText {
		text = rule.pattern.ReplaceAllString(text, rule.with)
	}
	return text
}

// field returns what lies below v by these keys, or nil.
func field(v any, keys ...string) any {
	for _, key := range keys {
		dict, _ := v.(map[string]any)
		v = dict[key]
	}
	return v
}
