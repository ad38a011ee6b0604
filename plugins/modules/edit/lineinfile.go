package edit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// lineEdit is what a lineinfile task asks for.
type lineEdit struct {
	line                 string
	search               *pyre.Regexp // the line to replace or remove
	anchor               *pyre.Regexp // where a new line goes
	before, top          bool
	backrefs, firstMatch bool
}

func lineinfile(t *plugin.Task) error {
	warnOfEmptySearch(t)
	e, badPattern := lineEditFromTask(t)
	var message string
	var found int
	present := t.String("state") == "present"
	edited, err := edit(t, fileattr.Deferred(t), fileattr.Edit{Parents: present, Change: func(old string, exists bool) (string, error) {
		// In Ansible's order, in which a path that is a folder comes first.
		switch incomplete := missingLineOption(t); {
		case incomplete != nil:
			return "", incomplete
		case !exists && !present:
			return "", nil
		case !exists && !t.Bool("create"):
			return "", missing(t, "Destination", " !")
		case badPattern != nil:
			return "", badPattern
		}
		return decoded(t, old, func(text string) (_ string, err error) {
			lines := splitLines(text)
			if present {
				lines, message, err = e.ensure(lines)
			} else {
				lines, found, err = e.remove(lines)
				if found > 0 {
					message = strconv.Itoa(found) + " line(s) removed"
				}
			}
			return strings.Join(lines, ""), err
		})
	}})
	if plugin.Code(err) == protocol.Permission {
		return cmp.Or(missingLineOption(t), err)
	} else if err != nil {
		return err
	}
	if !present && !edited.Existed {
		t.Set("msg", "file not present")
		return nil
	}
	if !present {
		t.Set("found", found)
	}
	if !edited.Written {
		message = ""
	}
	t.Set("msg", withAttrs(message, edited))
	t.Set("backup", edited.Backup)
	t.Set("diff", bothDiffs(t, edited))
	return nil
}

func missingLineOption(t *plugin.Task) error {
	switch present := t.String("state") == "present"; {
	case present && t.Bool("backrefs") && !t.Has("regexp"):
		return errors.New("regexp is required with backrefs=true")
	case present && !t.Has("line"):
		return errors.New("line is required with state=present")
	case !t.Has("line") && !t.Has("regexp") && !t.Has("search_string"):
		return errors.New("one of line, search_string, or regexp is required with state=absent")
	}
	return nil
}

func lineEditFromTask(t *plugin.Task) (*lineEdit, error) {
	e := &lineEdit{
		line: t.String("line"), backrefs: t.Bool("backrefs"), firstMatch: t.Bool("firstmatch"), before: t.Has("insertbefore"),
		top: t.String("insertbefore") == "BOF" || t.String("insertafter") == "BOF",
	}
	var searchErr, anchorErr error
	e.search, searchErr = compileOption(t, "regexp")
	if t.Has("search_string") {
		e.search, searchErr = pyre.Compile(pyre.Escape(t.String("search_string")), pyre.Bytes)
	}
	if e.before {
		e.anchor, anchorErr = compileOption(t, "insertbefore", "BOF", "")
	} else {
		e.anchor, anchorErr = compileOption(t, "insertafter", "BOF", "EOF", "")
	}
	return e, cmp.Or(searchErr, anchorErr)
}

func warnOfEmptySearch(t *plugin.Task) {
	const consequence = " is an empty string, which will match every line in the file. " +
		"This may have unintended consequences, such as replacing the last line in the file rather than appending."
	if t.Has("regexp") && t.String("regexp") == "" {
		t.Warn("The regular expression" + consequence + " If this is desired, use '^' to match every line in the file and avoid this warning.")
	}
	if t.Has("search_string") && t.String("search_string") == "" {
		t.Warn("The search string" + consequence)
	}
}

func (e *lineEdit) ensure(lines []string) (edited []string, message string, err error) {
	at, line := -1, e.line
	if e.search != nil {
		var match *pyre.Match
		if at, match, err = findLine(lines, e.search, e.firstMatch); err != nil {
			return nil, "", err
		}
		if match != nil && e.backrefs {
			if line, err = match.Expand(line); err != nil {
				return nil, "", err
			}
		}
	}
	if at >= 0 {
		lines[at] = strings.TrimSuffix(line, "\n") + "\n"
		return lines, "line replaced", nil
	}
	if at, err = e.place(lines); err != nil {
		return nil, "", err
	}
	same, err := e.findSame(lines)
	switch {
	case err != nil:
		return nil, "", err
	case same >= 0:
		lines[same] = line + "\n"
		return lines, "line replaced", nil
	case !e.top && !e.before && at < len(lines) && chomp(lines[at]) == line:
		return lines, "", nil
	}
	if e.backrefs {
		return lines, "", nil
	}
	return insertLines(lines, at, line+"\n"), "line added", nil
}

// findSame returns the last line that is the wanted one but for its end, or -1.
// With firstmatch, Ansible looks no further than the anchor.
func (e *lineEdit) findSame(lines []string) (int, error) {
	found := -1
	for n, line := range lines {
		if chomp(line) == e.line {
			found = n
		} else if e.firstMatch && e.anchor != nil {
			if match, err := e.anchor.Search(line); match != nil || err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

func (e *lineEdit) place(lines []string) (int, error) {
	if e.top {
		return 0, nil
	}
	if e.anchor == nil {
		return len(lines), nil
	}
	at, _, err := findLine(lines, e.anchor, e.firstMatch)
	switch {
	case at < 0:
		return len(lines), err
	case e.before:
		return at, err
	}
	return at + 1, err
}

func (e *lineEdit) remove(lines []string) (kept []string, removed int, err error) {
	kept = slices.DeleteFunc(lines, func(line string) bool {
		if e.search == nil || err != nil {
			return chomp(line) == e.line
		}
		var match *pyre.Match
		match, err = e.search.Search(line)
		return match != nil
	})
	return kept, len(lines) - len(kept), err
}
