package main

import (
	"regexp"
	"slices"
	"strings"
)

// excuse is a difference that wasible makes on purpose. It holds where all its fields that are set match.
type excuse struct {
	reason  string
	modules string // separated by spaces
	where   string // a pattern for the whole path of the difference
	task    string // a pattern within the task, as JSON
	start   string // a pattern within the starting state
	ansible string // a pattern within Ansible's outcome, as JSON
	wasible string
	check   bool   // only under --check
	apart   string // a pattern within the two values, as JSON, without which they are equal
}

const edits = "lineinfile replace blockinfile ini_file"

// excuses is the one list of them. docs/compatibility.md tells users of each.
var excuses = []*excuse{
	{
		reason: "options of older and newer versions of Ansible work too",
		ansible: `Unsupported parameters for \([\w.]+\) module: (warn|thirsty|get_md5|sha256sum|checksum_algorithm|` +
			`follow|ignore_spaces|modify_inactive_option|section_has_values)\b`,
	},
	{
		reason:  "src names the real source, since wasible makes no temporary copy of it",
		modules: "copy template get_url", where: `result\.src`, ansible: `"src":"<temporary>"`, wasible: `"src":"`,
	},
	{
		reason: "a failure's source lines go to stderr, not into msg",
		where:  `result\.msg`, apart: `\\n\\nThe error appears to be in .*[^"]`,
	},
	{
		reason:  "there is no ssh program to say that it closed the connection",
		modules: "raw", where: `result\.stderr(_lines)?`, apart: `"Shared connection to [\d.]+ closed\.(\\r\\n)?"|""`,
	},
	{
		reason:  "nothing is written if the owner, group or mode cannot be given",
		modules: "copy template get_url uri " + edits, ansible: `"msg":"(ch(own|grp) failed: failed to look up|mode must be in octal)`,
		wasible: `"msg":"(ch(own|grp) failed: failed to look up|mode must be in octal)`, where: `files\..*|result\.(uid|gid|owner|group|mode|size|state|path)`,
	},
	{
		reason:  "mode, owner and group of an edit apply to the file that a link leads to",
		modules: edits, start: `ln -s \w+ t`, task: `"(mode|owner|group|attr|attributes)":`,
		where: `files\.\w+\.(mode|owner|group)|result\.(msg|changed|diff.*|uid|gid|owner|group|mode|size|state)|status`,
	},
	{
		reason: "attributes reports a change only if the flags differ",
		task:   `"attr(ibutes)?":"-A"`, ansible: `"status":"changed"`, where: `status|result\.(changed|msg|diff.*)`,
	},
	{
		reason:  "file lists what it removes only under --diff",
		modules: "file", where: `result\.diff\.before\.path_content`,
	},
	{
		reason:  "a dest may have both ~ and ..",
		modules: "copy template", ansible: `returned an invalid relative home directory`,
	},
	{
		reason:  "copy takes decrypt with remote_src",
		modules: "copy", ansible: `module: decrypt\. Supported`,
	},
}

func findExcuse(v verdict, d difference) *excuse {
	for _, e := range excuses {
		if e.covers(v, d) {
			return e
		}
	}
	return nil
}

func (e *excuse) covers(v verdict, d difference) bool {
	return (e.modules == "" || slices.Contains(strings.Fields(e.modules), v.Module)) &&
		(e.apart == "" || without(e.apart, d.ansible) == without(e.apart, d.wasible)) &&
		(!e.check || v.Check) &&
		(e.where == "" || matches("^("+e.where+")$", d.where())) &&
		matches(e.start, strings.Join(v.Start, "; ")) &&
		matches(e.task, asJSON(v.task())) && matches(e.ansible, asJSON(v.ansible)) && matches(e.wasible, asJSON(v.wasible))
}

func without(pattern, text string) string {
	return regexp.MustCompile(pattern).ReplaceAllString(text, "")
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
