package sandbox

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/jinja"
	"github.com/wasible/wasible/sdk/value"
)

// templateAt reads the task's options that the protocol gives a meaning in a render operation, whatever the module.
func templateAt(name, path string, options *value.Dict) catalog.Template {
	text := func(option string) string {
		s, _ := value.AsString(options.At(option))
		return s
	}
	trim, given := value.AsBool(options.At("trim_blocks"))
	lstrip, _ := value.AsBool(options.At("lstrip_blocks"))
	return catalog.Template{
		Name: name, Path: path, Dest: options.At("dest"), Encoding: cmp.Or(text("output_encoding"), "utf-8"),
		Syntax: jinja.FileOptions{
			NoTrimBlocks: given && !trim, LstripBlocks: lstrip,
			NewlineSequence: strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace(text("newline_sequence")),
			BlockStart:      text("block_start_string"), BlockEnd: text("block_end_string"),
			VariableStart: text("variable_start_string"), VariableEnd: text("variable_end_string"),
			CommentStart: text("comment_start_string"), CommentEnd: text("comment_end_string"),
		},
	}
}
