package yaml

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/sdk/value"
)

// LoadJSON reads data if it is JSON, with the wrappers in which Ansible writes
// vaulted and unsafe text.
func LoadJSON(data []byte, file string, marks value.Marks) (v value.Value, isJSON bool, err error) {
	data = trimBOM(data)
	if !json.Valid(data) {
		if !bytes.Contains(data, []byte("NaN")) && !bytes.Contains(data, []byte("Infinity")) || bytes.Contains(data, []byte("__ansible_")) {
			return nil, false, nil
		}
		v, err := pyjson.Loads(string(data)) // Python's JSON has these numbers too
		return value.Mark(v, marks), err == nil, nil
	}
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, marks: marks, at: value.Pos{File: file, Line: 1}}
	r.UseNumber()
	v, err = r.value(1)
	return v, true, err
}

type jsonReader struct {
	*json.Decoder
	data    []byte
	marks   value.Marks
	at      value.Pos
	counted int64 // the offset that at stands for
}

func (r *jsonReader) pos() value.Pos {
	r.at.Line += bytes.Count(r.data[r.counted:r.InputOffset()], []byte("\n"))
	r.counted = r.InputOffset()
	return r.at
}

func (r *jsonReader) value(depth int) (value.Value, error) {
	token, err := r.Token()
	switch token := token.(type) {
	case string:
		return text(token, r.marks), nil
	case json.Number:
		if strings.ContainsAny(token.String(), ".eE") {
			f, _ := parseFloat(token.String())
			return f, nil
		}
		if n, ok := parseInt(token.String()); ok {
			return n, nil
		}
		return nil, diag.Parsef(r.pos(), "an integer has more than %d digits", maxDigits)
	case json.Delim:
		if depth > maxDepth {
			return nil, tooDeep(r.pos())
		}
		if token == '[' {
			return r.array(depth)
		}
		return r.object(depth)
	}
	return token, err
}

func (r *jsonReader) array(depth int) (value.Value, error) {
	list := value.NewList()
	for r.More() {
		item, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, item)
	}
	_, err := r.Token()
	return list, err
}

func (r *jsonReader) object(depth int) (value.Value, error) {
	d := &value.Dict{}
	d.SetPos(r.pos())
	for r.More() {
		key, err := r.Token()
		if err != nil {
			return nil, err
		}
		pos := r.pos()
		v, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		d.SetAt(key, v, pos)
	}
	_, err := r.Token()
	if ciphertext, ok := value.AsString(d.At("__ansible_vault")); ok {
		return Vaulted{ciphertext, d.Pos()}, err
	}
	if unsafe, ok := d.Get("__ansible_unsafe"); ok {
		return value.Mark(unsafe, r.marks&^value.Trusted), err
	}
	return d, err
}
