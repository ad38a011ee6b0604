package executor

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/executor/place"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
)

func (t *Task) glob(ctx context.Context, c *operation.Call) error {
	found, err := t.matches(ctx, c.Path, t.guard, c.Spend)
	c.Result.Paths = slices.DeleteFunc(found, func(name string) bool {
		p, err := t.find(name, fence.Looking)
		p.Close()
		return err != nil
	})
	return err
}

// globbed is matches for patterns of our own.
func (t *Task) globbed(ctx context.Context, pattern string) []string {
	found, _ := t.matches(ctx, pattern, nil, func(int) error { return nil })
	return found
}

// matches expands a shell's pattern. The parts without wildcards stay as they were written.
func (t *Task) matches(ctx context.Context, pattern string, guard *place.Guard, spend func(size int) error) ([]string, error) {
	found := []string{""}
	for i, part := range strings.Split(pattern, "/") {
		wild, literal := translate(part)
		var next []string
		for _, folder := range found {
			if i > 0 {
				folder += "/"
			}
			if err := ctx.Err(); err != nil {
				return nil, err
			} else if len(next) > operation.MaxEntries {
				return nil, operation.TooManyEntries()
			}
			if wild == "" {
				next = append(next, folder+literal)
				continue
			}
			for _, name := range guard.Visible(folder+".", namesIn(t.locate(folder+"."))) {
				if fits, _ := path.Match(wild, name); fits && (name[0] != '.' || literal[0] == '.') {
					next = append(next, folder+name)
					if err := spend(32 + len(folder) + len(pattern) + len(name)); err != nil {
						return nil, err
					}
				}
			}
		}
		found = next
	}
	found = slices.DeleteFunc(found, func(name string) bool {
		_, err := place.Named(t.locate(name)).Stat(false)
		return err != nil
	})
	slices.Sort(found)
	return found, nil
}

// translate puts a shell's pattern for one name into the syntax of path.Match.
// It is empty if it has no wildcard; literal is the text without its backslashes.
func translate(part string) (wild, literal string) {
	var pattern, text []byte
	isWild := false
	for i := 0; i < len(part); i++ {
		b := part[i]
		switch set, length := bracket(part[i:]); {
		case length > 0:
			pattern, isWild = append(pattern, set...), true
			i += length - 1
		case b == '*' || b == '?':
			pattern, isWild = append(pattern, b), true
		default:
			if b == '\\' && i+1 < len(part) {
				i++
				b = part[i]
			}
			pattern = appendPlain(pattern, b)
		}
		text = append(text, b)
	}
	if !isWild {
		return "", string(text)
	}
	return string(pattern), string(text)
}

func appendPlain(pattern []byte, b byte) []byte {
	if strings.IndexByte(`\*?[]^-`, b) >= 0 {
		pattern = append(pattern, '\\')
	}
	return append(pattern, b)
}

var classes = map[string]string{
	"[:alpha:]": "a-zA-Z", "[:digit:]": "0-9", "[:alnum:]": "a-zA-Z0-9", "[:upper:]": "A-Z", "[:lower:]": "a-z", "[:xdigit:]": "0-9a-fA-F",
	"[:space:]": " \t-\r", "[:blank:]": " \t", "[:punct:]": "!-/:-@\\[-`{-~", "[:print:]": " -~", "[:graph:]": "!-~", "[:cntrl:]": "\x01-\x1f\x7f",
}

// bracket translates the set with which text starts. The length is 0 if it starts with none.
func bracket(text string) (set []byte, length int) {
	if text[0] != '[' {
		return nil, 0
	}
	set, first := []byte{'['}, 1
	if strings.HasPrefix(text, "[!") {
		set, first = append(set, '^'), 2
	}
	for i := first; i < len(text); i++ {
		class, _, _ := strings.Cut(text[i:], "]")
		switch b := text[i]; {
		case b == ']' && i > first:
			return append(set, ']'), i + 1
		case classes[class+"]"] != "":
			set = append(set, classes[class+"]"]...)
			i += len(class)
		case b == '-' && i > first && !strings.HasPrefix(text[i:], "-]"):
			set = append(set, '-')
		case b == '\\' && i+1 < len(text):
			i++
			set = appendPlain(set, text[i])
		default:
			set = appendPlain(set, b)
		}
	}
	return nil, 0
}
