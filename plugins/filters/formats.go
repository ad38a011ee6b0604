package filters

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/internal/yamldump"
	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerFormats() {
	const (
		jsonOptions = "ensure_ascii=True, skipkeys=False, allow_nan=True, check_circular=True, vault_to_text=True, preprocess_unsafe=False"
		yamlOptions = "width=None, sort_keys=True, explicit_start=False, explicit_end=False, default_style=None, canonical=False, line_break=None, encoding=None"
	)
	define.Filter("to_json", "a, indent=None, sort_keys=False, separators=None, "+jsonOptions, func(a *define.Args) (value.Value, error) {
		return toJSON(a, a.Value("separators"))
	})
	define.Filter("to_nice_json", "a, indent=4, sort_keys=True, "+jsonOptions, func(a *define.Args) (value.Value, error) {
		return toJSON(a, value.Tuple{",", ": "})
	})
	define.Filter("from_json", "s, strict=True", fromJSON)
	define.Filter("to_yaml", "a, *, indent=None, default_flow_style=None, "+yamlOptions, func(a *define.Args) (value.Value, error) {
		return toYAML(a, a.Value("default_flow_style"))
	})
	define.Filter("to_nice_yaml", "a, indent=4, *, "+yamlOptions, func(a *define.Args) (value.Value, error) { return toYAML(a, false) })
}

const maxIndent = 1000

func toJSON(a *define.Args, separators value.Value) (value.Value, error) {
	options := pyjson.Options{
		Multiline: a.Value("indent") != nil, SortKeys: a.Bool("sort_keys"), Unicode: !a.Bool("ensure_ascii"),
		SkipKeys: a.Bool("skipkeys"), NoNaN: !a.Bool("allow_nan"),
	}
	if a.Bool("preprocess_unsafe") || !a.Bool("vault_to_text") {
		return nil, errors.New("wasible does not support preprocess_unsafe=true or vault_to_text=false")
	}
	if text, ok := a.Value("indent").(string); ok {
		options.Indent = text
	} else if options.Multiline {
		if a.Int("indent") > maxIndent {
			return nil, errors.New("indent must be at most " + strconv.Itoa(maxIndent))
		}
		options.Indent = strings.Repeat(" ", max(a.Int("indent"), 0))
	}
	if separators != nil {
		pair, err := define.Items(separators)
		if err != nil || len(pair) != 2 {
			return nil, errors.New("separators must be a pair: one for items and one for keys")
		}
		options.Separators = &[2]string{value.Str(pair[0]), value.Str(pair[1])}
	}
	return pyjson.Dumps(a.Value("a"), options)
}

func fromJSON(a *define.Args) (value.Value, error) {
	switch a.Value("s").(type) {
	case string, value.Bytes:
	default:
		return nil, errors.New("the JSON object must be str, bytes or bytearray, not " + value.TypeName(a.Value("s")))
	}
	if !a.Bool("strict") {
		return pyjson.LoadsLenient(a.Text("s"))
	}
	return pyjson.Loads(a.Text("s"))
}

func toYAML(a *define.Args, flowStyle value.Value) (value.Value, error) {
	options := yamldump.Options{
		KeepOrder: !a.Bool("sort_keys"), Canonical: a.Bool("canonical"),
		ExplicitStart: a.Bool("explicit_start"), ExplicitEnd: a.Bool("explicit_end"),
	}
	if flowStyle == nil {
		options.Layout = yamldump.FlowLeaves
	} else if value.Truthy(flowStyle) {
		options.Layout = yamldump.Flow
	}
	if a.Value("indent") != nil {
		options.Indent = a.Int("indent")
	}
	if a.Value("width") != nil {
		options.Width = a.Int("width")
	}
	if style := a.Text("default_style"); len(style) == 1 && strings.Contains(`'"|>`, style) {
		options.Style = style[0]
	}
	if lineBreak := a.Text("line_break"); lineBreak == "\r" || lineBreak == "\r\n" {
		options.LineBreak = lineBreak
	}
	options.Tagged = vaultText
	return yamldump.Dump(a.Value("a"), options)
}

// vaultText knows the form in which Ansible passes an encrypted value as JSON.
func vaultText(v value.Value) (tag, text string, ok bool) {
	d, _ := v.(*value.Dict)
	text, ok = d.At("__ansible_vault").(string)
	return "!vault", text, ok && d.Len() == 1
}
