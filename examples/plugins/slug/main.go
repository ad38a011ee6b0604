// Slug is a filter that wasible calls through the Extism ABI.
package main

import (
	"strings"
	"unicode"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func init() { plugin.Filter("slug", slug) }

func main() {}

func slug(c *plugin.Call) (value.Value, error) {
	args, err := c.Bind(plugin.Param{Name: "text", Required: true}, plugin.Param{Name: "separator", Default: "-"})
	if err != nil {
		return nil, err
	}
	words := strings.FieldsFunc(strings.ToLower(value.Str(args[0])), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit)
	})
	return strings.Join(words, value.Str(args[1])), nil
}
