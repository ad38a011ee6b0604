package vars

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/wasible/wasible/sdk/value"
)

// Path is a name, and the keys and indexes that lead into its value.
type Path []value.Value

var pathPart = regexp.MustCompile(`^(?:\.(\d+)\b|\[ *(\d+) *\]|\.([^\s.\[\]{}|]+)|\[ *'([^']*)' *\]|\[ *"([^"]*)" *\])`)

// ParsePath reads text such as a.b[0]['c'].
func ParsePath(text string) (path Path, err error) {
	for rest := "." + text; rest != ""; {
		m := pathPart.FindStringSubmatch(rest)
		if m == nil {
			return nil, fmt.Errorf("'%s' is not a name, or a path such as a.b[0]['c']", text)
		}
		if index, err := strconv.ParseInt(m[1]+m[2], 10, 64); err == nil {
			path = append(path, index)
		} else {
			path = append(path, m[3]+m[4]+m[5])
		}
		rest = rest[len(m[0]):]
	}
	return path, nil
}

// In follows the path into dicts and lists.
func (p Path) In(v value.Value) (_ value.Value, found bool) {
	for _, key := range p {
		d, _ := v.(*value.Dict)
		items, _ := value.AsSlice(v)
		if index, isIndex := key.(int64); isIndex && index < int64(len(items)) {
			v = items[index]
		} else {
			v, found = d.Get(key)
			if !found {
				return nil, false
			}
		}
	}
	return v, true
}
