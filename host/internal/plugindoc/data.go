package plugindoc

import (
	"cmp"

	"github.com/wasible/wasible/internal/manifest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Data returns an entry in the shape of "ansible-doc --json", with its needs added.
func (e Entry) Data() (value.Value, error) {
	needs, err := manifest.ToValue(&e.Needs)
	if err != nil {
		return nil, err
	}
	if e.written != nil {
		return e.writtenData(needs), nil
	}
	doc := value.NewDict(
		"name", e.Name, "plugin_name", e.FullName, "collection", e.collection(), "filename", e.File,
		"short_description", e.summary(), "description", value.NewList(e.Description),
		"aliases", value.Strings(e.Aliases), "notes", value.Strings(e.Notes), "options", optionsData(e.Options), "needs", needs,
	)
	if e.Kind == protocol.KindModule {
		support := "none"
		if e.CheckMode {
			support = "full"
		}
		doc.Set("module", e.Name)
		doc.Set("attributes", value.NewDict("check_mode", value.NewDict("support", support)))
	}
	returns := &value.Dict{}
	for key, description := range e.Returns {
		returns.Set(key, value.NewDict("description", description))
	}
	return value.NewDict("doc", doc, "examples", e.Examples, "metadata", nil, "return", returns), nil
}

func optionsData(options map[string]*protocol.Option) *value.Dict {
	all := &value.Dict{}
	for name, o := range options {
		data := value.NewDict("description", value.NewList(o.Description), "type", cmp.Or(o.Type, "str"))
		for key, v := range value.NewDict(
			"elements", o.Elements, "required", o.Required, "choices", value.NewList(o.Choices...), "aliases", value.Strings(o.Aliases),
			"unsupported", o.Unsupported, "suboptions", optionsData(o.Options),
		).All() {
			if value.Truthy(v) {
				data.Set(key, v)
			}
		}
		if o.Default != nil {
			data.Set("default", o.Default)
		}
		all.Set(name, data)
	}
	return all
}

// Summaries is Listing as data.
func Summaries(all []Entry) value.Value {
	summaries := &value.Dict{}
	for _, e := range all {
		summaries.Set(e.FullName, e.summary())
	}
	return summaries
}
