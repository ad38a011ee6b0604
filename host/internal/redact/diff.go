package redact

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// Diff masks a result's diff: one dict or a list of them.
func (m masker) Diff(v value.Value) value.Value {
	if parts, ok := value.AsSlice(v); ok {
		return value.NewList(each(parts, m.Diff)...)
	}
	change, ok := v.(*value.Dict)
	if !ok {
		return m.Value(v)
	}
	out := m.Data(change)
	before, hasBefore := asText(change.At("before"))
	if after, hasAfter := asText(change.At("after")); hasBefore && hasAfter {
		out.Set("before", m.oldSide(before, after))
	}
	return out
}

// diffLine is a line that is on one side of a diff only.
type diffLine struct {
	at          int
	text, shown string
	// anchor is the nearest line above that both sides have, and adjacent says that only secrets lie between.
	anchor   string
	adjacent bool
}

// onlyIn returns the lines that the other side lacks.
func onlyIn(lines, shown []string, other map[string]string) (own []diffLine) {
	anchor, adjacent := "", true
	for i, line := range lines {
		if _, shared := other[line]; shared {
			anchor, adjacent = line, true
			continue
		}
		own = append(own, diffLine{i, line, shown[i], anchor, adjacent})
		adjacent = adjacent && line != shown[i]
	}
	return own
}

func byText(lines, shown []string) map[string]string {
	all := make(map[string]string, len(lines))
	for i, line := range lines {
		all[line] = shown[i]
	}
	return all
}

// oldSide masks the old side of a diff. The earlier form of a secret's line holds the old secret,
// which no vault knows any more. It is marked, or the change would not show.
func (m masker) oldSide(before, after string) string {
	maskedBefore, maskedAfter := m.Text(before), m.Text(after)
	if maskedBefore == before && maskedAfter == after {
		return before
	}
	oldLines, shown := strings.Split(before, "\n"), strings.Split(maskedBefore, "\n")
	newLines, newShown := strings.Split(after, "\n"), strings.Split(maskedAfter, "\n")
	stays := byText(newLines, newShown)
	added := onlyIn(newLines, newShown, byText(oldLines, shown))
	removed := slices.DeleteFunc(onlyIn(oldLines, shown, stays), func(old diffLine) bool { return strings.TrimSpace(old.text) == "" })
	if strings.TrimSpace(strings.ReplaceAll(maskedAfter, Mask, "")) == "" && len(newLines) > 2 { // a vaulted file is replaced
		for _, old := range removed {
			shown[old.at] = Mask
		}
	}
	for shape, lines := range byShape(added) {
		for _, old := range shape.earlierForms(lines, removed) {
			shown[old.at] = m.Text(shape.mask(old.text))
		}
	}
	for i, line := range oldLines {
		if masked, ok := stays[line]; ok {
			shown[i] = masked
		} else if shown[i] != line {
			shown[i] += " (old)"
		}
	}
	return strings.Join(shown, "\n")
}

// shape is what new lines with a secret have in common, by which their earlier forms are known.
type shape struct {
	lead    string // what stands before the secret, less spacing and quotes; "" if nothing names it
	visible bool   // the lead is not itself part of the secret
	tail    string // what follows the secret
}

var (
	// spacing is what may differ between two forms of one setting.
	spacing = regexp.MustCompile(`[\s"'#;]+`)
	// ownLead is the name in a secret that is a whole setting, as the lines of a vaulted file are.
	ownLead = regexp.MustCompile(`^\s*(?:export +)?["']?[\pL_][\w.-]{0,40}["']?(?:\s*=\s*[^=\s]|:\s)`)
	// keyLine is a line of a key or a certificate.
	keyLine = regexp.MustCompile(`^\s*[A-Za-z0-9+/]{40,}={0,2}\s*$`)
	indent  = regexp.MustCompile(`^[\s-]*\s|^`)
)

func byShape(added []diffLine) map[shape][]diffLine {
	shapes := map[shape][]diffLine{}
	for _, line := range added {
		if line.shown == line.text {
			continue
		}
		lead, _, _ := strings.Cut(line.shown, Mask)
		found := shape{visible: true, tail: line.shown[strings.LastIndex(line.shown, Mask)+len(Mask):]}
		if !slices.ContainsFunc([]byte(lead), isWordByte) {
			lead, found.visible = ownLead.FindString(line.text), false
			lead = lead[:strings.IndexAny(lead, "=:")+1]
		}
		found.lead = spacing.ReplaceAllString(lead, "")
		if found.lead != "" && isWordByte(found.lead[len(found.lead)-1]) && !isWordByte(lead[len(lead)-1]) {
			found.lead += " " // "user alice " is not the lead of "user alice2"
		}
		shapes[found] = append(shapes[found], line)
	}
	return shapes
}

// leadIn returns how many bytes of line are the lead, with the spacing after it, or -1.
func (s shape) leadIn(line string) int {
	at := 0
	skip := func() (skipped bool) {
		for ; at < len(line) && strings.IndexByte(" \t\"'#;", line[at]) >= 0; at++ {
			skipped = true
		}
		return skipped
	}
	for _, b := range []byte(s.lead) {
		skipped := skip()
		if b == ' ' && skipped {
			continue
		}
		if at == len(line) || line[at] != b {
			return -1
		}
		at++
	}
	skip()
	return at
}

// earlierForms picks, among the removed lines, those that gave way to the new lines of this shape.
func (s shape) earlierForms(lines, removed []diffLine) (forms []diffLine) {
	anchors := map[string]bool{}
	for _, line := range lines {
		anchors[line.anchor] = anchors[line.anchor] || line.adjacent || s.lead != ""
	}
	if s.lead == "" {
		return unnamedForms(lines, removed, anchors)
	}
	for _, old := range removed {
		if s.leadIn(old.text) >= 0 {
			forms = append(forms, old)
		}
	}
	if IsSecretName(nameAtEnd(strings.TrimRight(s.lead, "=: "))) {
		return forms
	}
	// Of several lines such as "server ADDRESS", only as many as have come are earlier forms. The likeliest go first.
	likeness := func(old diffLine) (points int) {
		if s.tail != "" && strings.HasSuffix(old.text, s.tail) {
			points += 2
		}
		if anchors[old.anchor] {
			points++
		}
		return points
	}
	slices.SortStableFunc(forms, func(a, b diffLine) int { return likeness(b) - likeness(a) })
	return forms[:min(len(forms), len(lines))]
}

// unnamedForms is for secrets that fill their lines, as a key does: what stood in their place, unless it was a setting or a comment.
func unnamedForms(lines, removed []diffLine, anchors map[string]bool) (forms []diffLine) {
	phrases := 0
	for _, line := range lines {
		if len(strings.Fields(line.text)) > 1 {
			phrases++
		}
	}
	for _, old := range removed {
		text := old.text[len(indent.FindString(old.text)):]
		isPhrase := len(strings.Fields(text)) > 1
		switch {
		case keyLine.MatchString(text):
		case !anchors[old.anchor] || ownLead.MatchString(text) || strings.HasSuffix(text, ":") || strings.HasPrefix(text, "# "):
			continue
		case isPhrase && phrases == 0:
			continue
		case isPhrase:
			phrases--
		}
		forms = append(forms, old)
	}
	return forms
}

// mask hides the secret in an earlier form.
func (s shape) mask(line string) string {
	lead := indent.FindString(line)
	if s.visible {
		lead = line[:s.leadIn(line)]
	}
	if strings.HasSuffix(line[len(lead):], s.tail) {
		return lead + Mask + s.tail
	}
	return lead + Mask
}
