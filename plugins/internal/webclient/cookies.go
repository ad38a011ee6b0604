package webclient

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// cookie goes back only to the host that set it, during one task's redirects.
type cookie struct{ host, name, value string }

func (r *Request) keepCookies(headers []protocol.Header) {
	for _, header := range headers {
		if !strings.EqualFold(header.Name, "Set-Cookie") {
			continue
		}
		pair, _, _ := strings.Cut(header.Value, ";")
		name, content, _ := strings.Cut(pair, "=")
		set := cookie{origin(r.HTTP.URL), strings.TrimSpace(name), strings.TrimSpace(content)}
		r.cookies = append(slices.DeleteFunc(r.cookies, func(c cookie) bool { return c.host == set.host && c.name == set.name }), set)
	}
}

func (r *Request) withCookies() protocol.Op {
	var pairs []string
	for _, c := range r.cookies {
		if c.host == origin(r.HTTP.URL) {
			pairs = append(pairs, c.name+"="+c.value)
		}
	}
	op := r.Op
	if len(pairs) > 0 && r.Header("Cookie") == "" {
		op.HTTP = new(*r.HTTP)
		op.HTTP.Headers = append(slices.Clone(r.HTTP.Headers), protocol.Header{Name: "Cookie", Value: strings.Join(pairs, "; ")})
	}
	return op
}
