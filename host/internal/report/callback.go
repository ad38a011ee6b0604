package report

import (
	"io"
	"regexp"
	"strings"
)

// Callbacks prints what callback plugins display.
type Callbacks struct{ printer }

// NewCallbacks prints to the streams of options.
func NewCallbacks(options Options) *Callbacks { return &Callbacks{newPrinter(options)} }

// colours matches the codes for colours and emphasis, but not 8, which conceals text.
var colours = regexp.MustCompile(`\x1b\[(?:(?:[34]8;5;\d{1,3}|[34]8;2(?:;\d{1,3}){3}|0?[0-79]|2[1-9]|[349][0-79]|10[0-7])(?:;|\b))*m`)

// Print adds no line break. Control characters are spelled out, except for colours if mayColour.
func (c *Callbacks) Print(text string, toStderr, mayColour bool) {
	var out strings.Builder
	done, isReset := 0, true
	for _, at := range colours.FindAllStringIndex(text, -1) {
		if code := text[at[0]:at[1]]; mayColour {
			out.WriteString(Harmless(text[done:at[0]]) + code)
			done, isReset = at[1], strings.Trim(code, "\x1b[0;m") == ""
		}
	}
	out.WriteString(Harmless(text[done:]))
	if !isReset { // or it would colour what is not the plugin's
		out.WriteString("\x1b[0m")
	}
	stream := c.Out
	if toStderr {
		stream = c.Err
	}
	_, _ = io.WriteString(stream, out.String()) // as in put
}

// Warn prints each message once.
func (c *Callbacks) Warn(message string) { c.warn(message) }
