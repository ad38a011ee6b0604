package engine

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// explainer words where failures come from. Hosts mostly fail alike, so it remembers what it has said.
type explainer struct {
	source.Files

	mu   sync.Mutex
	said map[explained]string
}

// explained stands for an explanation: a task, and everything else that went into it.
type explained struct {
	task  *playbook.Task
	cause string
}

func (x *explainer) once(key explained, work func() string) string {
	const kept = 1000
	x.mu.Lock()
	text, known := x.said[key]
	x.mu.Unlock()
	if known {
		return text
	}
	text = work()
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.said == nil || len(x.said) >= kept {
		x.said = map[explained]string{}
	}
	x.said[key] = text
	return text
}

func (x *explainer) forget() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.said = nil
}

// explainFailure says where a failed result comes from. err is its cause, if that is known.
func (c *call) explainFailure(result *outcome, err error) {
	status, x := result.status(), c.explainer()
	if (status != event.Failed && status != event.Unreachable) || c.task.Pos.Line == 0 {
		return
	}
	if last := c.scope.LastError(); err == nil && last != nil && mentions(result, last) {
		err = last
	}
	var key string
	var describe func() []string
	if trail := c.scope.Trail(err); result.noLog || status == event.Unreachable {
		describe = func() []string { return []string{source.Place(c.task.Pos)} }
	} else if len(trail) > 1 || trail[0].Template != nil {
		key, describe = trailKey(trail), func() []string { return x.describeTrail(c.task, c.scope, trail) }
	} else {
		at := c.blame(result)
		key, describe = at.key(), func() []string { return at.describe(x) }
	}
	result.explanation = x.once(explained{c.task, key}, func() string {
		c.hideSecretOptions()
		return strings.Join(append(describe(), x.Origins(c.task.Origins())...), "\n")
	})
}

// describeInclude is for one whose file or role could not be loaded.
func (x *explainer) describeInclude(task *playbook.Task, noLog bool) string {
	lines := []string{source.Place(task.Pos)}
	if !noLog {
		lines = x.Excerpt(source.Spot{Pos: task.ActionPos()})
	}
	return strings.Join(append(lines, x.Origins(task.Origins())...), "\n")
}

// mentions reports whether a result failed because of err.
func mentions(result *outcome, err error) bool {
	return slices.ContainsFunc([]string{"msg", "failed_when_result", "changed_when_result"}, func(key string) bool {
		text, _ := result.data.At(key).(string)
		return strings.Contains(text, err.Error())
	})
}

// culprit is the keyword or argument that a failure is put down to.
type culprit struct {
	pos   value.Pos
	text  string // within its value
	name  string // that is unknown
	known []string
}

func (at culprit) key() string { return at.pos.String() + "\x00" + at.text + "\x00" + at.name }

func (at culprit) describe(x *explainer) []string {
	lines := x.Excerpt(x.InValue(at.pos, at.text))
	if nearest := source.Nearest(at.name, at.known); nearest != "" && !x.IsVaulted(at.pos.File) {
		lines = append(lines, "did you mean `"+nearest+"`?")
	}
	return lines
}

var (
	unknownOption = regexp.MustCompile(`^(?:Unsupported parameters for \S+ module|Invalid options for \S+): (\w+)(?:.*include: (.*))?`)
	badOption     = regexp.MustCompile(`^(?:argument '|value of |Elements value for option '|wasible does not support the option '|` +
		`parameters are mutually exclusive: )(\w+)`)
	badKeyword  = regexp.MustCompile(`^(?:The field '|Invalid data passed to '|Empty hostname produced from )(\w+)`)
	missingFile = regexp.MustCompile(`^Could not find or access '([^']+)'`)
	optionName  = regexp.MustCompile(`\w+`)
)

// blame reads from a result what failed it. Without a sign, that is the module.
func (c *call) blame(result *outcome) culprit {
	task, data := c.task, result.data
	message, _ := data.At("msg").(string)
	if m := unknownOption.FindStringSubmatch(message); m != nil {
		at := c.argument(m[1])
		at.name, at.known = m[1], optionName.FindAllString(m[2], -1)
		return at
	}
	if m := badOption.FindStringSubmatch(message); m != nil {
		return c.argument(m[1])
	}
	if m := badKeyword.FindStringSubmatch(message); m != nil {
		for node := range task.Enclosing() {
			if node.Own(m[1]) != nil {
				return culprit{pos: node.Keywords().KeyPos(m[1])}
			}
		}
	}
	if m := missingFile.FindStringSubmatch(message); m != nil {
		for name, v := range c.args.All() {
			if text, _ := v.(string); text == m[1] {
				return c.argument(value.Str(name))
			}
		}
	}
	switch {
	case c.action == "assert" && data.Has("assertion"):
		at := c.argument("that")
		at.text = firstLine(value.Str(data.At("assertion")))
		return at
	case result.is("failed_when_result"):
		return culprit{pos: task.Keywords().KeyPos("failed_when")}
	case data.Has("attempts") && task.Own("until") != nil:
		return culprit{pos: task.Keywords().KeyPos("until")}
	}
	return culprit{pos: task.ActionPos()}
}

// argument finds an argument, which in key=value text has no place of its own.
func (c *call) argument(name string) culprit {
	if pos := c.task.Args.KeyPos(name); pos.Line > 0 {
		return culprit{pos: pos}
	}
	return culprit{pos: c.task.ActionPos(), text: name}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}
