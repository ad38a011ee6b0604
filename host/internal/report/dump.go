package report

import (
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/yamldump"
	"github.com/wasible/wasible/sdk/value"
)

// ResultStyle is how a result's data is written.
type ResultStyle int

// The styles. The first five are what result_format and pretty_results choose between.
const (
	JSONResults ResultStyle = iota // indented where the data is the point
	PrettyJSON
	CompactJSON
	PrettyYAML
	ExactYAML
	CallbackYAML  // that of the yaml callback
	CallbackDebug // that of the debug callback
)

// dump writes a result's data without what the status line has said already.
func (p *printer) dump(data *value.Dict, action string, indent bool) string {
	data = abridged(data, action, p.Verbosity)
	switch p.Results {
	case JSONResults:
		return toJSON(data, indent || p.Verbosity > 2)
	case PrettyJSON, CompactJSON:
		return toJSON(data, p.Results == PrettyJSON)
	case CallbackYAML:
		return callbackYAML(data)
	case CallbackDebug:
		return callbackDebug(data)
	case PrettyYAML:
		return "\n" + indented(toYAML(withoutLines(data), yamldump.Options{Indent: 4}, "\n", tidied), "    ", "")
	}
	return "\n" + indented(toYAML(data, yamldump.Options{}, "\n", func(text string) string { return text }), "    ", "")
}

func abridged(data *value.Dict, action string, verbosity int) *value.Dict {
	hidden := []string{"failed", "skipped", "exception", "warnings", "deprecations"}
	if verbosity < 3 {
		hidden = append(hidden, "invocation", "diff")
	}
	if action == "debug" {
		hidden = append(hidden, "changed", "skip_reason")
		if msg, ok := data.Get("msg"); ok {
			data = value.NewDict("msg", msg)
		}
	}
	data, _ = withoutInternalKeys(data).(*value.Dict)
	for _, key := range hidden {
		data.Delete(key)
	}
	return data
}

// withoutInternalKeys returns a copy.
func withoutInternalKeys(v value.Value) value.Value {
	return reshape.Copy(v, func(key, item value.Value) (value.Value, bool) {
		name, _ := key.(string)
		return item, !strings.HasPrefix(name, "_ansible_")
	})
}

func toJSON(v value.Value, indent bool) string {
	if indent {
		return indentedJSON(v, "    ")
	}
	return indentedJSON(v, "")
}

func indentedJSON(v value.Value, indent string) string {
	return dumpJSON(v, pyjson.Options{SortKeys: true, Unicode: true, Indent: indent})
}

// dumpJSON never fails: a value that JSON cannot hold is written as a string, as Python would print it.
func dumpJSON(v value.Value, options pyjson.Options) string {
	text, err := pyjson.Dumps(v, options)
	if err != nil { // keys of mixed types have no order
		options.SortKeys = false
		text, err = pyjson.Dumps(v, options)
	}
	if err != nil {
		options.SkipKeys, options.Default = true, func(odd value.Value) (value.Value, error) { return value.Str(odd), nil }
		text, err = pyjson.Dumps(v, options)
	}
	if err != nil {
		text, _ = pyjson.Dumps(value.Repr(v), options) // a string always has a form
	}
	return text
}

func callbackYAML(data *value.Dict) string {
	head := ""
	changed, ok := data.Delete("changed")
	if ok {
		head = "changed=" + strings.ToLower(value.Str(changed)) + " "
	}
	if data.Len() == 0 {
		return strings.TrimSpace(head)
	}
	body := toYAML(withoutLines(data), yamldump.Options{Width: 1000}, "\n\r\x1c\x1d\x1e\u0085\u2028\u2029", tidied)
	return head + "\n" + indented(body, "  ", "  ")
}

// callbackDebug writes messages and commands' output as plain text, each under a title, after the rest of the data.
func callbackDebug(data *value.Dict) string {
	data.Delete("stdout_lines")
	data.Delete("stderr_lines")
	var texts strings.Builder
	for _, key := range []string{"stdout", "stderr", "msg", "module_stdout", "module_stderr"} {
		v, _ := data.Delete(key)
		if value.Truthy(v) {
			texts.WriteString("\n\n" + strings.ToUpper(key) + ":\n\n" + value.Str(v) + "\n")
		}
	}
	return toJSON(data, true) + texts.String()
}

func withoutLines(data *value.Dict) *value.Dict {
	for _, stream := range []string{"stdout", "stderr"} {
		if data.Has(stream) && data.Has(stream+"_lines") {
			data.Set(stream+"_lines", "<omitted>")
		}
	}
	return data
}

// toYAML writes text that holds one of breaks as a block, after passing it through prepare.
func toYAML(data *value.Dict, options yamldump.Options, breaks string, prepare func(string) string) string {
	options.NoAliases = true
	options.Tagged = func(v value.Value) (tag, text string, ok bool) {
		text, ok = value.AsString(v)
		if !ok || !strings.ContainsAny(text, breaks) {
			return "", "", false
		}
		return "!!str", prepare(text), true
	}
	valid, _ := value.Transform(data, func(leaf value.Value) (value.Value, error) {
		if text, ok := value.AsString(leaf); ok {
			return strings.ToValidUTF8(text, "\ufffd"), nil
		}
		return leaf, nil
	})
	text, err := yamldump.Dump(valid, options)
	if err != nil {
		return toJSON(data, true) // which is YAML too
	}
	return text
}

var spacesAtEnd = regexp.MustCompile(` +\n`)

// tidied expands tabs and drops control characters and trailing spaces, which a YAML block cannot hold.
func tidied(text string) string {
	var out strings.Builder
	column := 0
	for _, r := range strings.TrimRight(text, " \t\n\r\v\f") {
		switch {
		case r == '\t':
			out.WriteString(strings.Repeat(" ", 8-column%8))
			column = 0
		case r == '\n':
			out.WriteRune(r)
			column = 0
		case (r >= ' ' && r <= '~') || r >= 0xa0:
			out.WriteRune(r)
			column++
		}
	}
	return spacesAtEnd.ReplaceAllString(out.String(), "\n")
}

func indented(text, margin, blank string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = margin + line
		if line == "" {
			lines[i] = blank
		}
	}
	return strings.Join(lines, "\n")
}
