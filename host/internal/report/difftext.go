package report

import (
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// DiffText returns a result's diff as the playbook format prints it, without colour.
func DiffText(diff value.Value, context int) string {
	var out strings.Builder
	p := newPrinter(Options{Out: Stream{Writer: &out}, DiffContext: context})
	p.diff(diff)
	return strings.TrimRight(out.String(), "\n")
}
