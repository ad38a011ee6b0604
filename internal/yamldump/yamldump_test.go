package yamldump

import (
	"testing"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

// The recorded cases of plugins/filters cover scalars, widths and layouts.
func TestDump(t *testing.T) {
	shared := value.NewList(int64(1))
	sealed := func(v value.Value) (string, string, bool) { return "!vault", "a\nb\n", v == struct{}{} }
	for _, c := range []struct {
		v       value.Value
		options Options
		want    string
	}{
		{value.NewDict("b", shared, "a", shared), Options{}, "a: &id001\n- 1\nb: *id001\n"},
		{value.NewDict("b", shared, "a", shared), Options{NoAliases: true, KeepOrder: true}, "b:\n- 1\na:\n- 1\n"},
		{value.NewDict("a", struct{}{}), Options{Tagged: sealed}, "a: !vault |\n  a\n  b\n"},
		{
			value.NewList(value.Bytes("abc"), value.Time{Time: time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)}, value.Tuple{int64(1)}),
			Options{Layout: FlowLeaves}, "- !!binary |\n  YWJj\n- 2020-01-01 00:00:00\n- [1]\n",
		},
	} {
		if got, err := Dump(c.v, c.options); got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}
