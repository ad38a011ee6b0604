package fileattr

import (
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

// The outcomes are those of ansible-core 2.17.6, under umask 022.
func TestModeBits(t *testing.T) {
	for _, c := range []struct {
		mode      value.Value
		isDir     bool
		old, want int
	}{
		{"0644", false, 0o777, 0o644}, {"755", false, 0, 0o755}, {"0o640", false, 0, 0o640}, {int64(644), false, 0, 0o1204},
		{"100644", false, 0, 0o644},
		{"a+r", false, 0o600, 0o644}, {"g=u", false, 0o644, 0o664}, {"u+xs,o-r", false, 0o664, 0o4760}, {"ug-w", false, 0o4760, 0o4540},
		{"u=rwX,g=rX,o=", false, 0o600, 0o640}, {"u=rwX,g=rX,o=", false, 0o700, 0o750}, {"u=rwX,g=rX,o=", true, 0o600, 0o750},
		{"+w", false, 0o444, 0o644}, {"a+w", false, 0o444, 0o666}, {"=rw", false, 0o777, 0o644}, {"+t", true, 0o755, 0o1755},
		{"u+r,", false, 0o240, 0o640}, {"u+t,o+s", false, 0o644, 0o644}, {"g=rx", true, 0o2775, 0o755}, {"u+rwX-x,g-rwx,o=x", false, 0o777, 0o601},
	} {
		mode, err := ParseMode(c.mode)
		if err != nil {
			t.Errorf("%v: %v", c.mode, err)
		} else if got := mode.Bits(c.old, c.isDir, 0o22); got != c.want {
			t.Errorf("%v on %o: got %o, want %o", c.mode, c.old, got, c.want)
		}
	}
}

func TestBadModes(t *testing.T) {
	for _, mode := range []value.Value{"u+q", "foo=r", "ao=r", "0999", int64(-1)} {
		if _, err := ParseMode(mode); err == nil {
			t.Errorf("%v was accepted", mode)
		}
	}
}

func TestEmptyModeAsksForNothing(t *testing.T) {
	for _, text := range []string{"", "u", "a"} {
		if mode, err := ParseMode(text); mode != nil || err != nil {
			t.Errorf("%q: got %v, %v", text, mode, err)
		}
	}
}

func TestFlagsHold(t *testing.T) {
	for _, c := range []struct {
		old, operator, letters string
		want                   bool
	}{
		{"ie", "+", "i", true}, {"e", "+", "i", false}, {"", "+", "i", false}, {"e", "-", "i", true}, {"ie", "-", "ai", false},
		{"ie", "=", "i", true}, {"iae", "=", "i", false}, {"e", "=", "", true},
	} {
		if got := flagsHold(c.old, c.operator, c.letters); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
