package report

import (
	"io"
	"regexp"
	"strings"
)

// Callbacks prints what callback plugins display.
type Callbacks struct {
	printer
	inLine bool // the last line has text, and has not ended
}

// NewCallbacks prints to the streams of options.
func NewCallbacks(options Options) *Callbacks { return &Callbacks{printer: newPrinter(options)} }

// colourCode leaves out 8, which conceals text.
const colourCode = `(?:[34]8;5;\d{1,3}|[34]8;2(?:;\d{1,3}){3}|0?[0-79]|2[1-9]|[349][0-79]|10[0-7])`

// styling matches colours, and the codes with which a callback redraws its line.
var styling = regexp.MustCompile(`\x1b\[(?:(?:` + colourCode + `(?:;` + colourCode + `)*)?m|[su]|\??7[lh]|2K)`)

// Print adds no line break, and spells out control characters. The callback that hasScreen keeps its colours,
// and where it would redraw a line, each drawing gets its own.
func (c *Callbacks) Print(text string, toStderr, hasScreen bool) {
	var out strings.Builder
	put := func(text string) {
		if out.WriteString(Harmless(text)); text != "" {
			c.inLine = !strings.HasSuffix(text, "\n")
		}
	}
	done, isReset := 0, true
	for _, at := range styling.FindAllStringIndex(text, -1) {
		if !hasScreen {
			break
		}
		put(text[done:at[0]])
		done = at[1]
		if code := text[at[0]:at[1]]; strings.HasSuffix(code, "m") {
			out.WriteString(code)
			isReset = strings.Trim(code, "\x1b[0;m") == ""
		} else if c.inLine && (code == "\x1b[2K" || code == "\x1b[u") { // it erases the line, or goes back
			put("\n")
		}
	}
	put(text[done:])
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
