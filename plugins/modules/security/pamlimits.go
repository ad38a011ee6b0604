package security

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

type limit struct {
	domain, kind, item, value, comment string
	useMax, useMin                     bool
}

func pamLimits(t *plugin.Task) error {
	l := limit{t.String("domain"), t.String("limit_type"), t.String("limit_item"), t.String("value"), t.String("comment"), t.Bool("use_max"), t.Bool("use_min")}
	if l.useMax && l.useMin {
		return errors.New("Cannot use use_min and use_max at the same time.")
	}
	if _, err := l.rank(l.value); err != nil {
		return err
	}
	var line string
	edited, err := fileattr.New(t).Edit(fileattr.Edit{Path: t.String("dest"), Change: func(old string, _ bool) (text string, err error) {
		text, line, err = l.apply(old)
		return text, err
	}})
	if err != nil {
		return err
	}
	t.Set("msg", line)
	t.Set("diff", value.NewDict("before", edited.Before, "after", edited.After))
	if edited.Backup != "" {
		t.Set("backup_file", edited.Backup)
	}
	return nil
}

// rank orders the item's values, and refuses text that is not one.
func (l limit) rank(text string) (float64, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	var rule string
	switch {
	case l.item == "chroot":
		return 0, nil
	case l.item == "nice" || l.item == "priority":
		if err == nil && n >= -20 && n <= 19 {
			return float64(n), nil
		}
		rule = "Value must be a number in the range -20 to 19 inclusive."
	case text == "unlimited" || text == "infinity" || text == "-1":
		return math.Inf(1), nil
	case err == nil && n >= 0:
		return float64(n), nil
	default:
		rule = "Value must either be 'unlimited', 'infinity' or -1, all of which indicate no limit, or a limit of 0 or larger."
	}
	return 0, errors.New(" Value of '" + text + "' for item '" + l.item + "' is invalid. " + rule + " Refer to the limits.conf(5) manual pages for more details.")
}

func (l limit) line(oldComment string) string {
	line := l.domain + "\t" + l.kind + "\t" + l.item + "\t" + l.value
	if comment := cmp.Or(l.comment, oldComment); comment != "" {
		line += "\t#" + comment
	}
	return line + "\n"
}

// apply returns the new text, and the limit's line in it.
func (l limit) apply(text string) (changed, line string, err error) {
	lines := slices.Collect(strings.Lines(text))
	for i, old := range lines {
		setting, comment, _ := strings.Cut(strings.TrimRight(old, "\r\n"), "#")
		fields := strings.Fields(setting)
		if len(fields) != 4 || fields[0] != l.domain || fields[1] != l.kind || fields[2] != l.item {
			continue
		}
		current, err := l.rank(fields[3])
		if err != nil {
			return "", "", err
		}
		wanted, _ := l.rank(l.value)
		if fields[3] != l.value && (!l.useMax || wanted >= current) && (!l.useMin || wanted <= current) {
			lines[i] = l.line(comment)
		}
		line = lines[i]
	}
	if line == "" {
		return appendLine(text, l.line("")), l.line(""), nil
	}
	return strings.Join(lines, ""), line, nil
}
