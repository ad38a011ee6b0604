// Package yaml reads YAML and JSON as Ansible does: YAML 1.1 scalars, merge
// keys, !unsafe and !vault, with key order and source positions kept.
package yaml

import (
	"bytes"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

const (
	// maxDepth bounds nesting, counted through aliases.
	maxDepth = 500
	// maxAliased bounds how many values aliases may add to one document.
	maxAliased = 10_000_000
)

// Vaulted is an inline !vault value, which is decrypted only when it is used.
type Vaulted struct {
	Ciphertext string
	Pos        value.Pos
}

// TypeName is the name that Ansible gives the type.
func (Vaulted) TypeName() string { return "AnsibleVaultEncryptedUnicode" }

// Load reads one document; there being none gives nil. Strings get the given
// marks. Aliases share their anchor's value, so the result must not be changed.
//
// The content of a file is read as JSON if it is JSON, where 1e3 is a number.
// With no file name it is always YAML, as for the from_yaml filter.
func Load(data []byte, file string, marks value.Marks) (value.Value, error) {
	return LoadChecked(data, file, marks, nil)
}

// OnDuplicate learns of a key that a mapping has already. Unless it fails, the last value wins.
type OnDuplicate func(key value.Value, pos value.Pos) error

// LoadChecked is Load with a say about repeated keys. onDuplicate may be nil.
func LoadChecked(data []byte, file string, marks value.Marks, onDuplicate OnDuplicate) (value.Value, error) {
	if file != "" {
		if v, isJSON, err := LoadJSON(data, file, marks); isJSON {
			return v, err
		}
	}
	documents, err := parse(data, file)
	switch {
	case err != nil || len(documents) == 0:
		return nil, err
	case len(documents) > 1:
		return nil, diag.Parsef(value.Pos{File: file, Line: documents[1].Line},
			"expected a single document in the stream, but found another document")
	}
	return build(documents[0], file, marks, onDuplicate)
}

// LoadAll reads every document of a YAML stream.
func LoadAll(data []byte, file string, marks value.Marks) ([]value.Value, error) {
	documents, err := parse(data, file)
	if err != nil {
		return nil, err
	}
	values := make([]value.Value, len(documents))
	for i, document := range documents {
		if values[i], err = build(document, file, marks, nil); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func text(s string, marks value.Marks) value.Value {
	if marks == 0 {
		return s
	}
	return value.Text{S: s, Marks: marks}
}

func trimBOM(data []byte) []byte { return bytes.TrimPrefix(data, []byte("\ufeff")) }

func tooDeep(pos value.Pos) error {
	return diag.Parsef(pos, "data is nested more than %d levels deep", maxDepth)
}
