package edit

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// blockEdit is what a blockinfile task asks for.
type blockEdit struct {
	begin, end             string // the marker lines
	block                  string // "" removes the markers too
	anchor                 *pyre.Regexp
	before                 bool
	blankAbove, blankBelow bool
}

func blockinfile(t *plugin.Task) error {
	e, err := blockEditFromTask(t)
	if err != nil {
		return err
	}
	present := t.String("state") == "present"
	edited, err := edit(t, fileattr.Deferred(t), fileattr.Edit{Parents: true, CreateEmpty: present, Change: func(old string, exists bool) (string, error) {
		if !exists && !t.Bool("create") {
			return "", missing(t, "Path", " !")
		}
		return decoded(t, old, e.apply)
	}})
	if err != nil {
		return err
	}
	var message string
	switch {
	case !edited.Existed && !present:
		t.Set("msg", "File "+t.String("path")+" not present")
		return nil
	case !edited.Existed:
		message = "File created"
	case edited.Written && e.block == "":
		message = "Block removed"
	case edited.Written:
		message = "Block inserted"
	}
	t.Set("msg", withAttrs(message, edited))
	t.Set("diff", bothDiffs(t, edited))
	if edited.Backup != "" {
		t.Set("backup_file", edited.Backup)
	}
	return nil
}

func blockEditFromTask(t *plugin.Task) (*blockEdit, error) {
	marker := func(mark string) string { return strings.ReplaceAll(t.String("marker"), "{mark}", t.String(mark)) }
	e := &blockEdit{begin: marker("marker_begin"), end: marker("marker_end"), before: t.Has("insertbefore")}
	if t.String("state") == "present" {
		e.block, e.blankAbove, e.blankBelow = t.String("block"), t.Bool("prepend_newline"), t.Bool("append_newline")
	}
	option, keyword := "insertafter", "EOF"
	if e.before {
		option, keyword = "insertbefore", "BOF"
	}
	var err error
	e.anchor, err = compileOption(t, option, keyword)
	return e, err
}

func (e *blockEdit) apply(text string) (string, error) {
	lines := splitLines(text)
	begin, end := -1, -1
	for n, line := range lines {
		if chomp(line) == chomp(e.begin) {
			begin = n
		}
		if chomp(line) == chomp(e.end) {
			end = n
		}
	}
	at, block := min(begin, end), e.text()
	if at < 0 {
		var err error
		if at, err = e.place(text, lines); err != nil {
			return "", err
		}
	} else {
		after := max(begin, end) + 1
		old := strings.Join(lines[at:after], "")
		plain := old
		if strings.HasSuffix(lines[at], "\r\n") {
			plain = strings.ReplaceAll(old, "\r\n", "\n")
		}
		if chomp(plain) == chomp(block) {
			block = old // it differs at most in its line ends
		}
		lines = slices.Delete(lines, at, after)
	}
	var added []string
	if e.blankAbove && at > 0 && chomp(lines[at-1]) != "" {
		added = append(added, "\n")
	}
	if block != "" {
		added = append(added, block)
	}
	if e.blankBelow && at < len(lines) && chomp(lines[at]) != "" {
		added = append(added, "\n")
	}
	return strings.Join(insertLines(lines, at, added...), ""), nil
}

func (e *blockEdit) text() string {
	if e.block == "" {
		return ""
	}
	return e.begin + "\n" + strings.TrimSuffix(e.block, "\n") + "\n" + e.end + "\n"
}

func (e *blockEdit) place(text string, lines []string) (int, error) {
	if e.anchor == nil {
		if e.before {
			return 0, nil
		}
		return len(lines), nil
	}
	at, err := e.anchorLine(text, lines)
	switch {
	case at < 0:
		return len(lines), err
	case e.before:
		return at, err
	}
	return min(at+1, len(lines)), err
}

func (e *blockEdit) anchorLine(text string, lines []string) (int, error) {
	if e.anchor.Flags()&pyre.Multiline == 0 { // otherwise it is matched against the whole text
		at, _, err := findLine(lines, e.anchor, false)
		return at, err
	}
	match, err := e.anchor.Search(text)
	switch {
	case match == nil:
		return -1, err
	case e.before:
		return strings.Count(text[:match.Start()], "\n"), nil
	}
	return strings.Count(text[:match.End()], "\n"), nil
}
