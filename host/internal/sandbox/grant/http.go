package grant

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

func (r *Review) http(op *protocol.Op) {
	p, request := r.policy, op.HTTP
	if request == nil {
		r.refuse(&Refusal{Reason: "the operation has no request"})
		return
	}
	address, plain := addressOf(request.URL)
	if p.Trust.MayEvadeGrant() && (!plain || strings.Trim(request.Method, letters) != "") {
		r.refuse(&Refusal{Reason: "it needs a plain method, and an http or https URL with a plain host and no user"})
	}
	if p.Trust.MayEvadeGrant() && slices.ContainsFunc(request.Headers, isMalformed) {
		r.refuse(&Refusal{Reason: "a header needs a plain name, and a value without control characters"})
	}
	r.connect(cmp.Or(request.Socket, address), onlyReads(op))
	if request.Socket != "" && p.Trust.MayEvadeGrant() && !strings.HasPrefix(request.Socket, "/") {
		r.refuse(&Refusal{Reason: "the path of a socket must be absolute"})
	}
	if op.Path != "" {
		r.attributes(op)
	}
}

// isMalformed reports whether some client could take a header for a file's name, or for several lines.
func isMalformed(header protocol.Header) bool {
	return header.Name == "" || strings.Trim(header.Name, letters+digits+"-_.") != "" ||
		strings.ContainsFunc(header.Value, func(c rune) bool { return c < ' ' && c != '\t' || c == 0x7f })
}

// onlyReads reports whether a server can take a request for nothing but one GET or HEAD.
func onlyReads(op *protocol.Op) bool {
	request := op.HTTP
	u, err := url.Parse(request.URL)
	if err != nil || !slices.Contains([]string{"", "GET", "HEAD"}, request.Method) || len(op.Data) > 0 || op.Handle != 0 || op.From != "" {
		return false
	}
	for _, header := range request.Headers {
		if name := bare(header.Name); slices.Contains(framingHeaders, name) || strings.Contains(name, "method") {
			return false
		}
	}
	for _, field := range strings.FieldsFunc(u.RawQuery, func(c rune) bool { return c == '&' || c == ';' }) {
		name, text, _ := strings.Cut(field, "=")
		if strings.Contains(bare(name), "method") && slices.Contains(changingMethods, bare(text)) {
			return false
		}
	}
	return true
}

var (
	// framingHeaders say where a request ends, or what follows it on the connection.
	framingHeaders  = []string{"contentlength", "transferencoding", "trailer", "expect", "upgrade"}
	changingMethods = []string{"post", "put", "patch", "delete", "merge", "purge", "move", "copy", "mkcol", "proppatch", "lock", "unlock"}
)

// bare leaves the letters of a word, since servers differ in the case, escapes and punctuation that they ignore.
func bare(word string) string {
	if unescaped, err := url.QueryUnescape(word); err == nil {
		word = unescaped
	}
	return strings.Map(func(c rune) rune {
		if c < 'a' || c > 'z' {
			return -1
		}
		return c
	}, strings.ToLower(word))
}
