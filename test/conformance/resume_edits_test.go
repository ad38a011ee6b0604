//go:build !lab

package conformance

import (
	"strings"
	"testing"
)

// In this project a fails at the second round's "middle", and b runs to the end.
var edited = map[string]string{
	"site.yml": `- hosts: all
  gather_facts: false
  vars: {word: last}
  roles:
  - {role: r, who: x}
  - {role: r, who: y}
  tasks:
  - FX one
  - FX two
  - include_tasks: inner.yml
    loop: [1, 2]
  - FX {{ word }}
`,
	"inner.yml":              "- FX before {{ item }}\n- name: middle\n  FX middle {{ item }}\n",
	"roles/r/tasks/main.yml": "- FX role {{ who }}\n",
}

type edit struct {
	name, file, from, to string
	// Either these are the effects of the resumed run, or it is refused with these words.
	effects string
	refusal []string
}

var edits = []edit{
	{"arguments", "inner.yml", "FX middle", "FX mended", "a mended 2, a last", nil},
	{"name, module and comments", "inner.yml", "- name: middle\n  FX middle", "\n# why\n- name: new\n  shell: sh fx new", "new 2, a last", nil},
	{"a variable", "site.yml", "word: last", "word: end", "a middle 2, a end", nil},
	{"a later task", "site.yml", "FX {{ word }}\n", "FX {{ word }}\n  - FX more\n", "a middle 2, b more, a last, a more", nil},
	{"a later play", "site.yml", "FX {{ word }}\n", "FX {{ word }}\n" + localPlay + "  - FX more\n", "a middle 2, b more, a last, a more", nil},
	{"variables of the include", "site.yml", "    loop:", "    vars: {x: 1}\n    loop:", "a middle 2, a last", nil},
	{"changed", "site.yml", "FX two", "FX 2", "", []string{"site.yml:9", "has changed since"}},
	{"inserted", "site.yml", "  - FX two", "  - FX new\n  - FX two", "", []string{"site.yml:9", "inserted, removed or moved"}},
	{"removed", "site.yml", "  - FX one\n", "", "", []string{"site.yml:8", "inserted, removed or moved"}},
	{"swapped", "site.yml", "FX one\n  - FX two", "FX two\n  - FX one", "", []string{"site.yml:8"}},
	{"removed from the end", "site.yml", "  - FX {{ word }}\n", "", "", []string{"site.yml:12", "b had run", "removed"}},
	{"changed in an include", "inner.yml", "FX before", "FX other", "", []string{"inner.yml:1", "has changed since"}},
	{"inserted before the failed task", "inner.yml", "- name:", "- FX new\n- name:", "", []string{"inner.yml:2", "inserted"}},
	{"added to a finished role", "roles/r/tasks/main.yml", "\n", "\n- FX new\n", "", []string{"main.yml:2", "inserted"}},
	{"added as pre_tasks", "site.yml", "  roles:", "  pre_tasks:\n  - FX new\n  roles:", "", []string{"site.yml:5", "inserted"}},
	{"another use of a role", "site.yml", "who: x", "who: z", "", []string{"site.yml:5", "the role 'r' has changed"}},
	{"the include's loop", "site.yml", "[1, 2]", "[1, 3]", "", []string{"site.yml:10", "has changed since"}},
	{"a play in front", "site.yml", "- hosts", localPlay + "  - FX new\n- hosts", "", []string{"site.yml:1", "inserted"}},
}

func (e edit) check(t *testing.T, bin string) {
	r := newRepair(t, bin, edited)
	r.fault("a middle 2", "fail")
	r.start("", 2)
	r.write("log", "")
	r.edit(e.file, e.from, e.to)
	r.write(e.file, strings.ReplaceAll(r.read(e.file), "\n", "\r\n"))
	if e.refusal != nil {
		r.resume("", 1, append(e.refusal, "j cannot be resumed")...)
	} else {
		r.fault("a last", "fail") // an edit that was accepted once stays so
		r.fault("a end", "fail")
		r.resume("", 2)
		r.resume("", 0)
	}
	r.did(e.effects)
}
