package certificates

import (
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// A planner looks at the content that there is, or at nil. If that will not do, it says how to produce one that will.
type (
	planner  func(content []byte) (producer, error)
	producer func() ([]byte, error)
)

// pipe follows a plan for a module that keeps no file. That changes nothing, so check mode does it too.
func pipe(t *plugin.Task, content []byte, plan planner) ([]byte, error) {
	produce, err := plan(content)
	if err != nil || produce == nil {
		return content, err
	}
	if content, err = produce(); err == nil {
		t.Changed()
	}
	return content, err
}

// setDiff compares descriptions, and never contents. Ansible returns it with or without --diff.
func setDiff(t *plugin.Task, before, after []byte, describe func([]byte) *value.Dict) {
	side := func(content []byte) *value.Dict {
		if content == nil || isAbsent(t) {
			return value.NewDict()
		}
		return describe(content)
	}
	t.Set("diff", value.NewDict("before", side(before), "after", side(after)))
}

// parsed adds to a description, under a key, whether there was anything to describe.
func parsed(key string, description *value.Dict, err error) *value.Dict {
	if err != nil {
		return value.NewDict(key, false)
	}
	description.Set(key, true)
	return description
}
