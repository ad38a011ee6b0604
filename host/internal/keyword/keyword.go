// Package keyword renders the keywords of a task or play, such as become or retries, and gives them their types.
package keyword

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Reader reads the keywords of one task in one scope. It keeps the first error, so that a
// caller can read several and check once. A copy reads without that error counting for the original.
type Reader struct {
	Task  *playbook.Task
	Scope *vars.Scope
	err   error
}

// Err is the first thing that has gone wrong.
func (r *Reader) Err() error { return r.err }

// Fail notes an error, unless it is nil or there has been one.
func (r *Reader) Fail(err error) { r.err = cmp.Or(r.err, err) }

// Invalid is Fail for an error in the value of a keyword.
func (r *Reader) Invalid(keyword string, err error) {
	if err != nil {
		r.Fail(diag.InvalidField(keyword, err))
	}
}

// steering are the keywords that say where, how or as whom a task runs.
var steering = []string{"connection", "port", "remote_user", "delegate_to", "become", "become_method", "become_user", "become_exe", "become_flags"}

// render gives nil for omit.
func (r *Reader) render(keyword string, written value.Value) (value.Value, error) {
	switch written.(type) {
	case nil, bool, int64:
		return written, nil
	}
	rendered, err := r.Scope.Render(written)
	if err == nil && slices.Contains(steering, keyword) {
		err = rendered.CheckMaySteer()
	}
	r.Invalid(keyword, err)
	if err != nil || vars.IsOmit(rendered.Value) {
		return nil, err
	}
	return rendered.Value, nil
}

// Own returns a keyword that is not inherited, or nil.
func (r *Reader) Own(keyword string) value.Value {
	v, _ := r.render(keyword, r.Task.Own(keyword))
	return v
}

// Inherited returns the nearest value of a keyword, or nil.
func (r *Reader) Inherited(keyword string) (value.Value, error) {
	for written := range r.Task.Inherited(keyword) {
		if v, err := r.render(keyword, written); v != nil || err != nil {
			return v, err
		}
	}
	return nil, nil
}

// Value is Inherited for a caller that checks Err.
func (r *Reader) Value(keyword string) value.Value {
	v, _ := r.Inherited(keyword)
	return v
}

// TextOr returns an inherited keyword as text.
func (r *Reader) TextOr(keyword, fallback string) string {
	if v := r.Value(keyword); v != nil {
		return value.Str(v)
	}
	return fallback
}

// Text is TextOr with "".
func (r *Reader) Text(keyword string) string { return r.TextOr(keyword, "") }

// FlagOr returns an inherited keyword as a boolean.
func (r *Reader) FlagOr(keyword string, fallback bool) bool {
	b, _ := r.flag(keyword, fallback)
	return b
}

// Flag is FlagOr with false.
func (r *Reader) Flag(keyword string) bool { return r.FlagOr(keyword, false) }

// NoLog reads no_log. One that cannot be read counts as true.
func (r *Reader) NoLog(fallback bool) bool {
	noLog, err := r.flag("no_log", fallback)
	return noLog || err != nil
}

func (r *Reader) flag(keyword string, fallback bool) (bool, error) {
	v, err := r.Inherited(keyword)
	if v == nil || v == "" {
		return fallback, err
	}
	b, ok := value.AsBool(v)
	if !ok {
		err = fmt.Errorf("'%s' is not a valid boolean", value.Str(v))
		r.Invalid(keyword, err)
	}
	return b, err
}

// Number returns an inherited keyword as a number.
func (r *Reader) Number(keyword string, fallback float64) float64 {
	v := r.Value(keyword)
	if v == nil {
		return fallback
	}
	n, err := vars.Number(v)
	r.Invalid(keyword, err)
	return n
}

// Display renders a name for people.
func (r *Reader) Display(name value.Value) string {
	if name == nil {
		return ""
	}
	return r.Scope.Display(name)
}
