package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/wasible/wasible/internal/jinja/py"
	"github.com/wasible/wasible/internal/jinja/syntax"
	"github.com/wasible/wasible/internal/pyliteral"
	"github.com/wasible/wasible/sdk/value"
)

// template is a parsed source and what is known of it before it runs.
type template struct {
	*syntax.Template
	name, src string
	config    syntax.Config
	// headerLines is 1 if a #jinja2: line was cut off before parsing.
	headerLines int
	// lone is the variable's name if the source is only {{ name }}.
	lone string
	// mayMutate is set if the template can call a method that changes a value,
	// or otherwise tell a value from its copy.
	mayMutate    bool
	namesChecked atomic.Bool
}

type fileKey struct {
	name, src string
	config    syntax.Config
	// topLevel is unset for an included template, whose header is just text.
	topLevel bool
}

// cacheLimit bounds the sources that one cache holds, in bytes, as a play can
// make new ones without end.
const cacheLimit = 64 << 20

type cache[K comparable, V any] struct {
	mutex   sync.RWMutex
	entries map[K]V
	size    int
}

// get returns the entry for key, which build makes if there is none. Errors are not kept.
func (c *cache[K, V]) get(key K, size int, build func() (V, error)) (V, error) {
	c.mutex.RLock()
	v, found := c.entries[key]
	c.mutex.RUnlock()
	if found {
		return v, nil
	}
	v, err := build()
	if err != nil {
		return v, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	const overhead = 512
	if c.entries == nil || c.size > cacheLimit {
		c.entries, c.size = map[K]V{}, 0
	}
	c.entries[key] = v
	c.size += size + overhead
	return v, nil
}

func (e *Environment) parseInline(src string) (*template, error) {
	return e.inline.get(src, len(src), func() (*template, error) {
		config := e.fileConfig(&FileOptions{})
		config.LiteralBackslashes = true
		return compile(fileKey{src: src, config: config, topLevel: true})
	})
}

func (e *Environment) parseExpression(src string) (*template, error) {
	return e.expressions.get(src, len(src), func() (*template, error) {
		t, err := compile(fileKey{src: src, config: e.fileConfig(&FileOptions{})})
		if err == nil && len(t.Body) != 1 {
			return nil, &Error{Line: 1, Err: &syntax.Error{Line: 1, Message: "expected a single expression"}, src: src}
		}
		return t, err
	})
}

func (e *Environment) parseFile(key fileKey) (*template, error) {
	return e.files.get(key, len(key.src), func() (*template, error) { return compile(key) })
}

func (e *Environment) fileConfig(file *FileOptions) syntax.Config {
	config := syntax.Config{
		BlockStart: cmp.Or(file.BlockStart, "{%"), BlockEnd: cmp.Or(file.BlockEnd, "%}"),
		VariableStart: cmp.Or(file.VariableStart, "{{"), VariableEnd: cmp.Or(file.VariableEnd, "}}"),
		CommentStart: cmp.Or(file.CommentStart, "{#"), CommentEnd: cmp.Or(file.CommentEnd, "#}"),
		Newline:    cmp.Or(file.NewlineSequence, "\n"),
		TrimBlocks: !file.NoTrimBlocks, LstripBlocks: file.LstripBlocks,
	}
	for _, extension := range e.Extensions {
		config.Do = config.Do || slices.Contains(doExtension, strings.TrimSpace(extension))
		config.LoopControls = config.LoopControls || slices.Contains(loopExtension, strings.TrimSpace(extension))
	}
	return config
}

var (
	doExtension   = []string{"jinja2.ext.do", "jinja2.ext.ExprStmtExtension"}
	loopExtension = []string{"jinja2.ext.loopcontrols", "jinja2.ext.LoopControlExtension"}
)

// UnknownExtensions lists the Extensions that have no effect.
func (e *Environment) UnknownExtensions() []string {
	return slices.DeleteFunc(slices.Clone(e.Extensions), func(name string) bool {
		return slices.Contains(slices.Concat(doExtension, loopExtension), strings.TrimSpace(name))
	})
}

var lonePattern = regexp.MustCompile(`^\{\{\s*([\pL\pN_]+)\s*\}\}\n?$`)

const headerMark = "#jinja2:"

func compile(key fileKey) (*template, error) {
	t := &template{name: key.name, src: key.src, config: key.config}
	body := key.src
	if header, found := strings.CutPrefix(body, headerMark); found && key.topLevel {
		header, body, found = strings.Cut(header, "\n")
		err := errors.New("the #jinja2: header must end with a newline")
		if found {
			err = applyHeader(header, &t.config)
		}
		if err != nil {
			return nil, t.errorAt(1, err)
		}
		t.headerLines = 1
	}
	var err error
	if t.Template, err = syntax.Parse(body, &t.config); err != nil {
		problem, _ := errors.AsType[*syntax.Error](err)
		return nil, t.errorAt(problem.Line, err)
	}
	t.config.LiteralBackslashes = false // not inherited by what the template includes
	if m := lonePattern.FindStringSubmatch(key.src); m != nil && len(t.Body) == 1 && t.config.VariableStart == "{{" {
		t.lone = m[1]
	}
	t.mayMutate = t.Opaque || slices.ContainsFunc(t.Filters, writesYAML)
	for member := range t.Members {
		t.mayMutate = t.mayMutate || py.IsMutator(member)
	}
	return t, nil
}

// applyHeader reads the key:value pairs of a #jinja2: line. As in Ansible, a
// key that names no setting is passed over.
func applyHeader(header string, c *syntax.Config) error {
	flags := map[string]*bool{
		"trim_blocks": &c.TrimBlocks, "lstrip_blocks": &c.LstripBlocks, "keep_trailing_newline": &c.KeepTrailingNewline,
	}
	texts := map[string]*string{
		"block_start_string": &c.BlockStart, "block_end_string": &c.BlockEnd,
		"variable_start_string": &c.VariableStart, "variable_end_string": &c.VariableEnd,
		"comment_start_string": &c.CommentStart, "comment_end_string": &c.CommentEnd,
		"line_statement_prefix": &c.LineStatement, "line_comment_prefix": &c.LineComment,
		"newline_sequence": &c.Newline,
	}
	for pair := range strings.SplitSeq(header, ",") {
		key, literal, found := strings.Cut(pair, ":")
		if !found {
			return fmt.Errorf("failed to parse jinja2 override '%s'. Did you use something different from colon as key-value separator?", pair)
		}
		key = strings.TrimSpace(key)
		v, err := pyliteral.Eval(strings.TrimSpace(literal))
		text, _ := v.(string)
		switch {
		case flags[key] != nil && err == nil:
			*flags[key] = value.Truthy(v)
		case texts[key] != nil && (text != "" || err == nil && v == nil && strings.HasPrefix(key, "line_")):
			*texts[key] = text
		case flags[key] != nil || texts[key] != nil:
			return fmt.Errorf("bad value for the jinja2 override '%s': %s is not a suitable Python literal", key, strings.TrimSpace(literal))
		}
	}
	return nil
}
