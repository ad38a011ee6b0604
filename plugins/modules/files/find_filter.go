package files

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// findFilter decides which files a find task returns.
type findFilter struct {
	*plugin.Task
	patterns, excludes []string
	age, size          *float64 // at least this much or, if negative, at most
	mode               *fileattr.Mode
	contains           *pyre.Regexp
	now                float64
}

var (
	ageUnits  = map[string]float64{"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
	sizeUnits = map[string]float64{"": 1, "b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
)

func findFilterFromTask(t *plugin.Task) (f *findFilter, err error) {
	f = &findFilter{Task: t, patterns: t.Strings("patterns"), excludes: t.Strings("excludes")}
	if f.age, err = quantity(t, "age", ageUnits); err != nil {
		return nil, err
	}
	if f.size, err = quantity(t, "size", sizeUnits); err != nil {
		return nil, err
	}
	if mode := t.Options.At("mode"); value.Truthy(mode) {
		if _, isText := mode.(string); !isText {
			return nil, errors.New("argument 'mode' is not a string and conversion is not allowed, value is of type " + value.TypeName(mode))
		}
		if f.mode, err = fileattr.ParseMode(mode); err != nil {
			return nil, err
		}
	}
	if t.Has("contains") {
		f.contains, err = pyre.Compile(t.String("contains"), 0)
	}
	return f, err
}

func quantity(t *plugin.Task, option string, units map[string]float64) (*float64, error) {
	if !t.Has(option) {
		return nil, nil
	}
	text := strings.ToLower(t.String(option))
	unit := strings.TrimLeft(text, "-0123456789")
	number, err := strconv.ParseInt(strings.TrimSuffix(text, unit), 10, 64)
	if err != nil || units[unit] == 0 {
		t.Set(option, t.String(option))
		return nil, errors.New("failed to process " + option)
	}
	return new(float64(number) * units[unit]), nil
}

func within(amount float64, bound *float64) bool {
	return bound == nil || *bound >= 0 && amount >= *bound || *bound < 0 && amount <= -*bound
}

func (f *findFilter) admits(file *protocol.FileInfo) (bool, error) {
	name, wanted := fileattr.Base(file.Path), f.String("file_type")
	if wanted != "any" && wanted != file.Type || strings.HasPrefix(name, ".") && !f.Bool("hidden") {
		return false, nil
	}
	if named, err := f.matchesAny(name, f.patterns); err != nil || !named && len(f.patterns) > 0 {
		return false, err
	}
	if excluded, err := f.matchesAny(name, f.excludes); err != nil || excluded {
		return false, err
	}
	stamp := map[string]float64{"atime": file.Atime, "ctime": file.Ctime, "mtime": file.Mtime}[f.String("age_stamp")]
	sized := file.Type != protocol.TypeFile || within(float64(file.Size), f.size)
	return within(max(f.now-stamp, 0), f.age) && sized && f.hasMode(file), nil
}

func (f *findFilter) hasMode(file *protocol.FileInfo) bool {
	if f.mode == nil {
		return true
	}
	bits := f.mode.Bits(0, false, 0)
	if f.Bool("exact_mode") {
		return bits == file.Mode
	}
	return bits&file.Mode != 0
}

func (f *findFilter) matchesAny(name string, patterns []string) (bool, error) {
	for _, pattern := range patterns {
		if !f.Bool("use_regex") {
			if pyre.Fnmatch(name, pattern) {
				return true, nil
			}
			continue
		}
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return false, err
		}
		if match, err := re.Match(name); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

func (f *findFilter) matchesContent(text string) (bool, error) {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if f.Bool("read_whole_file") {
		match, err := f.contains.Search(text)
		return match != nil, err
	}
	for line := range strings.Lines(text) {
		if match, err := f.contains.Match(line); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}
