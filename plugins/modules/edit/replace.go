package edit

import (
	"errors"
	"strconv"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
)

var errNoSection = errors.New("Pattern for before/after params did not match the given file: ")

func replace(t *plugin.Task) error {
	codec, err := codecFor(t.String("encoding"))
	if err != nil {
		return err
	}
	var count int
	section := sectionPattern(t.String("after"), t.String("before"))
	edited, err := edit(t, fileattr.Deferred(t), fileattr.Edit{Change: func(old string, exists bool) (string, error) {
		if !exists {
			return "", missing(t, "Path", " !")
		}
		text, err := codec.decode(old)
		if err != nil {
			return "", err
		}
		var replaced string
		if replaced, count, err = replaceIn(text, section, t.String("regexp"), t.String("replace")); err != nil || replaced == text {
			return old, err
		}
		return codec.encode(replaced)
	}})
	if errors.Is(err, errNoSection) {
		t.Set("rc", 0)
		t.Set("msg", errNoSection.Error()+section)
		return nil
	}
	if err != nil {
		return err
	}
	var message string
	if edited.Written {
		message = strconv.Itoa(count) + " replacements made"
		if t.Diff {
			t.Set("diff", contentDiff(t, t.String("path"), edited))
		}
	}
	if edited.Backup != "" {
		t.Set("backup_file", edited.Backup)
	}
	t.Set("rc", 0)
	t.Set("msg", withAttrs(message, edited))
	return nil
}

func sectionPattern(after, before string) string {
	switch {
	case after != "" && before != "":
		return after + "(?P<subsection>.*?)" + before
	case after != "" || before != "":
		return after + "(?P<subsection>.*)" + before
	}
	return ""
}

// replaceIn replaces within the part of text that section captures, or all of it.
func replaceIn(text, section, pattern, replacement string) (string, int, error) {
	start, end := 0, len(text)
	if section != "" {
		re, err := pyre.Compile(section, pyre.DotAll)
		if err != nil {
			return "", 0, errors.New("before and after do not make a valid regular expression: " + err.Error())
		}
		match, err := re.Search(text)
		if err != nil {
			return "", 0, err
		}
		if match == nil {
			return "", 0, errNoSection
		}
		start, end = match.Span(re.GroupIndex("subsection"))
		if start < 0 {
			return "", 0, errNoSection
		}
	}
	re, err := pyre.Compile(pattern, pyre.Multiline)
	if err != nil {
		return "", 0, errors.New("regexp is not a valid regular expression: " + err.Error())
	}
	replaced, count, err := re.Sub(replacement, text[start:end], 0)
	if err != nil {
		return "", 0, errors.New("Unable to process replace due to error: " + err.Error())
	}
	return text[:start] + replaced + text[end:], count, nil
}
