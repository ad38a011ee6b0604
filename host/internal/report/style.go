package report

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wasible/wasible/host/internal/event"
)

// color is a kind of text, named as Ansible's COLOR_ settings are.
type color string

const (
	plain         color = ""
	okColor       color = "OK"
	changedColor  color = "CHANGED"
	skipColor     color = "SKIP"
	errorColor    color = "ERROR"
	lostColor     color = "UNREACHABLE"
	warnColor     color = "WARN"
	debugColor    color = "DEBUG"
	verboseColor  color = "VERBOSE"
	addedColor    color = "DIFF_ADD"
	removedColor  color = "DIFF_REMOVE"
	hunkHeadColor color = "DIFF_LINES"
)

var statusColors = map[event.Status]color{
	event.OK: okColor, event.Changed: changedColor, event.Skipped: skipColor, event.Failed: errorColor, event.Unreachable: lostColor,
}

// Palette holds the terminal's code for each kind of text. A nil Palette paints nothing.
type Palette map[color]string

// NewPalette reads the COLOR_ settings.
func NewPalette(setting func(name string) string) (Palette, error) {
	palette := Palette{}
	for _, c := range []color{
		okColor, changedColor, skipColor, errorColor, lostColor, warnColor, debugColor, verboseColor, addedColor, removedColor, hunkHeadColor,
	} {
		name := setting("COLOR_" + string(c))
		palette[c] = colorCode(name)
		if palette[c] == "" {
			return nil, fmt.Errorf("the setting COLOR_%s names the colour %q, which is not known", c, name)
		}
	}
	return palette, nil
}

var namedColors = map[string]string{
	"black": "0;30", "red": "0;31", "green": "0;32", "yellow": "0;33", "blue": "0;34", "purple": "0;35", "magenta": "0;35",
	"cyan": "0;36", "bright gray": "0;37", "dark gray": "1;30", "bright red": "1;31", "bright green": "1;32", "bright yellow": "1;33",
	"bright blue": "1;34", "bright purple": "1;35", "bright magenta": "1;35", "bright cyan": "1;36", "white": "1;37", "normal": "0",
}

// colorCode also takes the three ways to name one of 256 colours: color196, rgb500 and gray12.
func colorCode(name string) string {
	for _, scale := range []struct {
		prefix            string
		base, first, size int
	}{{"color", 10, 0, 256}, {"rgb", 6, 16, 216}, {"gray", 10, 232, 24}} {
		digits, ok := strings.CutPrefix(name, scale.prefix)
		if n, err := strconv.ParseUint(digits, scale.base, 8); ok && err == nil && int(n) < scale.size {
			return "38;5;" + strconv.Itoa(scale.first+int(n))
		}
	}
	return namedColors[name]
}

// paint colours each line by itself, for the pagers and logs that forget a colour at a line's end.
func (p Palette) paint(c color, text string) string {
	if p[c] == "" {
		return text
	}
	const reset = "\x1b[0m"
	begin := "\x1b[" + p[c] + "m"
	return begin + strings.ReplaceAll(text, "\n", reset+"\n"+begin) + reset
}

// Harmless spells out whatever a terminal would obey instead of showing. Line breaks and tabs stay.
func Harmless(text string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRuneInString(text[i:])
		spelled := ""
		switch {
		case r == '\n' || r == '\t' || strings.HasPrefix(text[i:], "\r\n"):
		case r == '\r':
			spelled = `\r`
		case r < ' ' || (r == utf8.RuneError && size == 1):
			spelled = fmt.Sprintf(`\x%02x`, text[i])
		case unicode.IsControl(r) || (r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)):
			spelled = fmt.Sprintf(`\u%04x`, r) // JSON leaves these as they are, and stays valid so
		}
		if spelled != "" {
			out.WriteString(text[done:i])
			out.WriteString(spelled)
			done = i + size
		}
		i += size
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
