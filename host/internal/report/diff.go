package report

import (
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var skippedDiffs = []struct{ key, reason string }{
	{"dst_binary", "destination file appears to be binary"},
	{"src_binary", "source file appears to be binary"},
	{"dst_larger", "destination file size is greater than "},
	{"src_larger", "source file size is greater than "},
}

// DiffText returns a result's diff as the playbook format prints it, without colour.
func DiffText(diff value.Value, context int) string {
	var out strings.Builder
	p := newPrinter(Options{Out: Stream{Writer: &out}, DiffContext: context})
	p.diff(diff)
	return strings.TrimRight(out.String(), "\n")
}

// diff prints a result's diff: one dict or a list of them.
func (p *printer) diff(v value.Value) {
	parts, isList := value.AsSlice(v)
	if !isList {
		parts = []value.Value{v}
	}
	for _, part := range parts {
		change, ok := part.(*value.Dict)
		if !ok {
			continue
		}
		for _, skipped := range skippedDiffs {
			if limit, ok := change.Get(skipped.key); ok {
				if strings.HasSuffix(skipped.key, "binary") {
					limit = ""
				}
				p.line(plain, "diff skipped: %s%s", skipped.reason, value.Str(limit))
			}
		}
		if change.Has("before") && change.Has("after") {
			p.unified(change)
		}
		if prepared := text(change, "prepared"); prepared != "" {
			p.line(plain, "%s", prepared)
		}
	}
}

func (p *printer) unified(change *value.Dict) {
	side := func(name string) (label, content string) {
		label, content = name, text(change, name)
		if header := text(change, name+"_header"); header != "" {
			label += ": " + header
		}
		if d, ok := change.At(name).(*value.Dict); ok {
			content = toJSON(d, true) + "\n"
		}
		return label, content
	}
	beforeLabel, before := side("before")
	afterLabel, after := side("after")
	lines := hunks(before, after, p.DiffContext)
	if lines == nil {
		return
	}
	for _, line := range append([]string{"--- " + beforeLabel, "+++ " + afterLabel}, lines...) {
		p.Out.line(map[byte]color{'+': addedColor, '-': removedColor, '@': hunkHeadColor}[line[0]], line)
	}
	p.line(plain, "\n")
}
