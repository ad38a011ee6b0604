package plugindoc

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/host/internal/python/interpreter"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// OfPython loads a plugin in the sandbox, with no grant, to describe it.
func OfPython(plugin *python.Plugin) Entry {
	description, _ := plugin.Describe() // one that does not load has documentation too
	e := fromWritten(plugin, plugin.Documentation())
	e.Needs = plugin.DefaultGrant(cmp.Or(description, &interpreter.Description{}))
	return e
}

// SummaryOfPython is enough for a list, and does not load the plugin.
func SummaryOfPython(plugin *python.Plugin) Entry {
	return fromWritten(plugin, plugin.DocumentationAsWritten())
}

func fromWritten(plugin *python.Plugin, written *value.Dict) Entry {
	d := *plugin.Definition
	d.Kind, d.Entry = plugin.Key.Kind, &protocol.Entry{
		Description: cmp.Or(prose(written.At("description")), prose(written.At("short_description")), "It has no documentation."),
		Spec:        specOf(written.At("options"), 0), Returns: map[string]string{},
	}
	for _, note := range listed(written.At("notes")) {
		d.Notes = append(d.Notes, prose(note))
	}
	if requirements := listed(written.At("requirements")); len(requirements) > 0 {
		d.Notes = append(d.Notes, "It requires: "+prose(joined(requirements, ", ")))
	}
	for _, fragments := range []string{"missing_fragments", "extends_documentation_fragment"} {
		if names := listed(written.At(fragments)); len(names) > 0 {
			d.Notes = append(d.Notes, "It also has what these fragments say, which were not read: "+joined(names, ", "))
		}
	}
	examples, _ := value.AsString(written.At("examples"))
	d.Examples = strings.Trim(examples, "\n")
	for key, returned := range python.DictOf(written.At("returns")).All() {
		d.Returns[value.Str(key)] = prose(python.DictOf(returned).At("description"))
	}
	return Entry{&d, written}
}

func specOf(options value.Value, depth int) protocol.Spec {
	const deepest = 16
	spec := protocol.Spec{Options: map[string]*protocol.Option{}}
	for name, v := range python.DictOf(options).All() {
		written := python.DictOf(v)
		option := &protocol.Option{
			Description: prose(written.At("description")) + sources(written), Required: value.Truthy(written.At("required")),
			Default: written.At("default"), Choices: listed(written.At("choices")),
		}
		option.Type, _ = value.AsString(written.At("type"))
		option.Elements, _ = value.AsString(written.At("elements"))
		for _, alias := range listed(written.At("aliases")) {
			option.Aliases = append(option.Aliases, value.Str(alias))
		}
		if depth < deepest {
			option.Spec = specOf(written.At("suboptions"), depth+1)
		}
		spec.Options[value.Str(name)] = option
	}
	return spec
}

// sources says where else than in its call a plugin on the controller gets an option.
func sources(option *value.Dict) string {
	var all []string
	for _, source := range listed(option.At("ini")) {
		all = append(all, "the setting ["+value.Str(python.DictOf(source).At("section"))+"] "+value.Str(python.DictOf(source).At("key")))
	}
	for _, kind := range [][2]string{{"env", "the environment variable "}, {"vars", "the variable "}} {
		for _, source := range listed(option.At(kind[0])) {
			all = append(all, kind[1]+value.Str(python.DictOf(source).At("name")))
		}
	}
	if len(all) == 0 {
		return ""
	}
	return " Set by " + strings.Join(all, ", ") + "."
}

// listed takes a dict for its keys, as choices may be given with what each means.
func listed(v value.Value) (items []value.Value) {
	if dict, is := v.(*value.Dict); is {
		for key := range dict.All() {
			items = append(items, key)
		}
		return items
	}
	if items, isList := value.AsSlice(v); isList || v == nil {
		return items
	}
	return []value.Value{v}
}

var markup = regexp.MustCompile(`\b(RV|[BCEILMOPRUV])\(([^)]*)\)`)

// prose joins paragraphs, and takes out markup such as C(code).
func prose(v value.Value) string {
	var paragraphs []string
	for _, paragraph := range listed(v) {
		paragraphs = append(paragraphs, strings.Fields(value.Str(paragraph))...)
	}
	return markup.ReplaceAllStringFunc(strings.Join(paragraphs, " "), func(marked string) string {
		m := markup.FindStringSubmatch(marked)
		if strings.Contains("BILRU", m[1]) {
			return m[2]
		}
		return "`" + m[2] + "`"
	})
}

func (e Entry) writtenData(needs value.Value) value.Value {
	doc := e.written.Clone()
	doc.Delete("examples")
	doc.Delete("returns")
	doc.Update(value.NewDict("plugin_name", e.FullName, "collection", e.collection(), "filename", e.File, "needs", needs))
	return value.NewDict("doc", doc, "examples", e.written.At("examples"), "metadata", nil, "return", python.DictOf(e.written.At("returns")))
}
