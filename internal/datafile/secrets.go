package datafile

import (
	"regexp"
	"strings"

	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

// Secrets is told what must stay out of the output, and what was written in the clear.
type Secrets interface {
	// AddValue takes the content of a vault.
	AddValue(content value.Value)
	// AddNamed takes the value of a variable, which its name may make a secret.
	AddNamed(name string, v value.Value)
	// AddLiterals takes the content of any other file.
	AddLiterals(content value.Value)
	// Derive takes what a template has made of a value, which may hold a secret.
	Derive(input, output value.Value)
}

// ReadSource is ReadFile for an inventory or its variables, whose values are the secrets and whose lines are not.
func (l *Loader) ReadSource(path string) (data []byte, secret bool, err error) {
	if err := l.CheckTrusted(path); err != nil {
		return nil, false, err
	}
	if data, secret, err = l.read(path); err != nil || !secret || l.Secrets == nil {
		return data, secret, err
	}
	content, _ := yaml.Load(data, path, 0) // it may as well be INI or TOML
	if _, ok := content.(*value.Dict); ok {
		l.Secrets.AddValue(content)
	} else {
		l.noteSettings(string(data))
	}
	return data, secret, nil
}

// A value is the word or the quoted text after = or a colon, or all the rest of the line.
var (
	setting = regexp.MustCompile(`(\w*)["']?[ \t]*(?:=[ \t]*|:[ \t]+)(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))`)
	toEnd   = regexp.MustCompile(`(?m)^[ \t]*(\w+)[ \t]*[=:](.+)`)
)

// noteSettings learns the values in text that is not YAML.
func (l *Loader) noteSettings(text string) {
	for _, pattern := range []*regexp.Regexp{setting, toEnd} {
		for _, match := range pattern.FindAllStringSubmatch(text, -1) {
			for _, text := range match[2:] {
				// YAML takes a password that begins with * for an alias, and its error names the rest.
				l.Secrets.AddValue(value.NewDict(match[1], value.NewList(text, strings.TrimPrefix(text, "*"))))
			}
		}
	}
}

// withoutTitles leaves out what names the plays and tasks in a file of them, so that the run can still be followed.
func withoutTitles(content value.Value) value.Value {
	items, isList := value.AsSlice(content)
	if !isList {
		return content
	}
	kept := value.NewList()
	for _, item := range items {
		d, ok := item.(*value.Dict)
		if !ok {
			kept.Items = append(kept.Items, item)
		}
		for key, v := range d.All() {
			switch key {
			case "name", "hosts":
			case "pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always":
				kept.Items = append(kept.Items, withoutTitles(v))
			default:
				kept.Items = append(kept.Items, v)
			}
		}
	}
	return kept
}
