package lock

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/wasible/wasible/sdk/value"
)

// A field is a key that holds text or a flag. One list of them serves to read and to write.
type field struct {
	key  string
	text *string
	flag *bool
}

func (p *Plugin) fields() []field {
	return []field{
		{key: "file", text: &p.File}, {key: "source", text: &p.Source}, {key: "digest", text: &p.Digest},
		{key: "key", text: &p.Key}, {key: "artifact", text: &p.Artifact},
		{key: "local", flag: &p.Local}, {key: "unconfined", flag: &p.Unconfined},
	}
}

func setField(fields []field, key string, v value.Value) error {
	at := slices.IndexFunc(fields, func(f field) bool { return f.key == key })
	var ok bool
	switch {
	case at < 0:
		return errUnknownKey
	case fields[at].text != nil:
		*fields[at].text, ok = v.(string)
	default:
		*fields[at].flag, ok = v.(bool)
	}
	if !ok {
		return fmt.Errorf("it cannot be of type %s", value.TypeName(v))
	}
	return nil
}

func formatFields(out *bytes.Buffer, fields []field) {
	for _, f := range fields {
		if f.text != nil && *f.text != "" {
			fmt.Fprintf(out, "    %s: %q\n", f.key, *f.text)
		} else if f.flag != nil && *f.flag {
			fmt.Fprintf(out, "    %s: true\n", f.key)
		}
	}
}
