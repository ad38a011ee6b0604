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
	ansible string // a pattern within Ansible's outcome, as JSON
	wasible string
	check   bool   // only under --check
	apart   string // a pattern within the two values, as JSON, without which they are equal
}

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
		matches(e.task, asJSON(v.task())) && matches(e.ansible, asJSON(v.ansible)) && matches(e.wasible, asJSON(v.wasible))
}

func without(pattern, text string) string {
	return regexp.MustCompile(pattern).ReplaceAllString(text, "")
}

func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }
