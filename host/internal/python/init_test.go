package python_test

import "testing"

const shoutFilter = "class FilterModule:\n    def filters(self):\n        return {'shout': lambda text: text.upper()}\n"

func TestInitApprovesAFilter(t *testing.T) {
	inProject(t, map[string]string{"filter_plugins/loud.py": shoutFilter, "site.yml": localPlay(`debug: {msg: "{{ 'a' | shout }}"}`)})
	expect(t, "init", 1, "filter_plugins/loud.py (shout)", "--yes")
	expect(t, "init --yes", 0, "Wrote wasible.lock")
	expect(t, "init", 0, "Nothing has changed")
	expect(t, "playbook site.yml", 0, `"msg": "A"`)
}
