package edit

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const byteOrderMark = "\ufeff"

// edit changes the task's path. As in Ansible, the attributes never reach the target of a link, unless follow is set.
func edit(t *plugin.Task, spec *fileattr.Spec, e fileattr.Edit) (*fileattr.Edited, error) {
	e.Path, e.SpareTarget = t.String("path"), !t.Bool("follow")
	edited, err := spec.Edit(e)
	if err == nil && e.Parents && !edited.Existed && !edited.Written && !t.Check {
		// Ansible makes the folders before it knows that it has nothing to write.
		_, err = t.One(protocol.Op{Op: protocol.OpMkdir, Path: fileattr.Dir(e.Path), Parents: true})
	}
	return edited, err
}

// missing is the error for a file that is not there and may not be created.
func missing(t *plugin.Task, noun, stop string) error {
	t.Set("rc", 257)
	return errors.New(noun + " " + t.String("path") + " does not exist" + stop)
}

// withAttrs adds to a message that the file's attributes changed, if they did.
func withAttrs(message string, edited *fileattr.Edited) string {
	if !edited.Attrs.Changed() {
		return message
	}
	if edited.Written {
		message += " and "
	}
	return message + "ownership, perms or SE linux context changed"
}

func contentDiff(t *plugin.Task, header string, edited *fileattr.Edited) *value.Dict {
	diff := value.NewDict("before", "", "after", "", "before_header", header, "after_header", header)
	if t.Diff {
		diff.Set("before", edited.Before)
		diff.Set("after", edited.After)
	}
	return diff
}

// bothDiffs shows the content and then the attributes, if there is a file to have any.
func bothDiffs(t *plugin.Task, edited *fileattr.Edited) value.Value {
	path := t.String("path")
	if t.Check && !edited.Existed {
		return contentDiff(t, path+" (content)", edited)
	}
	attrs := value.NewDict("before_header", path+" (file attributes)", "after_header", path+" (file attributes)")
	if edited.Attrs.After.Len() > 0 {
		attrs.Update(value.NewDict("before", edited.Attrs.Before, "after", edited.Attrs.After))
	}
	return value.NewList(contentDiff(t, path+" (content)", edited), attrs)
}

// belowMark lets change see a text without its byte order mark, which stays first.
func belowMark(text string, change func(string) (string, error)) (string, error) {
	body := strings.TrimPrefix(text, byteOrderMark)
	changed, err := change(body)
	return text[:len(text)-len(body)] + changed, err
}

// decoded lets change see a file as text, by the task's encoding and below any byte order mark.
func decoded(t *plugin.Task, data string, change func(string) (string, error)) (string, error) {
	codec, err := codecFor(t.String("encoding"))
	if err != nil {
		return "", err
	}
	text, err := codec.decode(data)
	if err != nil {
		return "", err
	}
	changed, err := belowMark(text, change)
	if err != nil || changed == text {
		return data, err
	}
	return codec.encode(changed)
}

func splitLines(text string) []string { return slices.Collect(strings.Lines(text)) }

func chomp(line string) string { return strings.TrimRight(line, "\r\n") }

// insertLines puts more lines before lines[at], first ending the line above if it is open.
func insertLines(lines []string, at int, more ...string) []string {
	if at > 0 && len(more) > 0 && chomp(lines[at-1]) == lines[at-1] {
		lines[at-1] += "\n"
	}
	return slices.Insert(lines, at, more...)
}

// compileOption compiles an option for matching bytes. It gives nil if the
// option is unset or is one of the keywords.
func compileOption(t *plugin.Task, option string, keywords ...string) (*pyre.Regexp, error) {
	if !t.Has(option) || slices.Contains(keywords, t.String(option)) {
		return nil, nil
	}
	re, err := pyre.Compile(t.String(option), pyre.Bytes)
	if err != nil {
		return nil, errors.New(option + " is not a valid regular expression: " + err.Error())
	}
	return re, nil
}

// findLine returns the last line that re matches, or the first. The index is -1 if there is none.
func findLine(lines []string, re *pyre.Regexp, first bool) (int, *pyre.Match, error) {
	for n := range lines {
		if !first {
			n = len(lines) - 1 - n
		}
		if match, err := re.Search(lines[n]); err != nil || match != nil {
			return n, match, err
		}
	}
	return -1, nil, nil
}
