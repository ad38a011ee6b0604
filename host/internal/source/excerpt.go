package source

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/playbook"
)

const (
	// A longer line is cut to this many characters around the pointer.
	shownBefore, shownInAll = 60, 110
	// A longer chain loses its middle.
	longestChain = 12
)

// Excerpt returns the place of a spot, then its line with a pointer below.
func (f *Files) Excerpt(spot Spot) []string {
	place, content := Place(spot.Pos), f.load(spot.File)
	if content.vaulted {
		return []string{place + " (in a vault, so the line is not shown)"}
	}
	if spot.Line < 1 || spot.Line > len(content.lines) {
		return []string{place}
	}
	line := strings.TrimRight(content.lines[spot.Line-1], " \t")
	at := offset(line, spot.Col)
	if spot.Col > 0 {
		place += ":" + strconv.Itoa(spot.Col)
	} else {
		at, spot.Width = len(line)-len(strings.TrimLeft(line, " \t")), len(line)
	}
	before, after := f.hide(line, at)
	if len(before) > shownBefore && len(before)+len(after) > shownInAll {
		before = append([]rune("..."), before[len(before)-shownBefore:]...)
	}
	if spot.Width == 0 {
		spot.Width = len([]rune(word.FindString(string(after))))
	}
	if room := shownInAll - len(before); len(after) > room {
		after = append(after[:room:room], []rune("...")...)
	}
	number := strconv.Itoa(spot.Line)
	pointer := strings.Repeat(" ", cells(onOneLine(before))) + strings.Repeat("^", max(cells(onOneLine(after[:min(spot.Width, len(after))])), 1))
	return []string{
		place,
		fmt.Sprintf("  %s | %s%s", number, onOneLine(before), onOneLine(after)),
		fmt.Sprintf("  %*s | %s", len(number), "", pointer),
	}
}

var word = regexp.MustCompile(`^[\pL\pN_.]+`)

// hide splits a line at a byte, without its secrets.
func (f *Files) hide(line string, at int) (before, after []rune) {
	hidden := func(text string) []rune {
		if f.Redact != nil {
			text = f.Redact(text)
		}
		return []rune(redact.Written(text))
	}
	// The whole line decides what is shown, as the byte may be inside a secret.
	all := hidden(line)
	split := min(len(hidden(line[:at])), len(all))
	return all[:split], all[split:]
}

func onOneLine(text []rune) string { return Printable(strings.ReplaceAll(string(text), "\t", "    ")) }

// Printable spells out what would steer a terminal.
func Printable(text string) string { return report.Harmless(text) }

// cells is how many columns of a terminal text takes.
func cells(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// Origins words the includes, imports and roles that led to a place, nearest first.
func (f *Files) Origins(origins []playbook.Origin) (lines []string) {
	for i, origin := range origins {
		if hidden := len(origins) - longestChain; hidden > 1 && i >= longestChain/2 && i < longestChain/2+hidden {
			if i == longestChain/2 {
				lines = append(lines, fmt.Sprintf("... %d more", hidden))
			}
			continue
		}
		pos, what := origin.Pos, origin.Kind
		if origin.Role != "" && !f.IsVaulted(pos.File) {
			what += " " + Printable(origin.Role)
		}
		if origin.Listed {
			pos = f.InValue(pos, origin.Role).Pos
		}
		lines = append(lines, "from "+what+" at "+Place(pos))
	}
	return lines
}
