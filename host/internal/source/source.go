// Package source shows places in a project's files: the line, a pointer, and the way that led there.
package source

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wasible/wasible/internal/vault"
	"github.com/wasible/wasible/sdk/value"
)

// Files reads the files that messages quote. It never opens a vault. It is safe
// for concurrent use, and its zero value works.
type Files struct {
	// Redact, if set, hides secrets in a line before it is cut to size.
	Redact func(string) string

	read sync.Map // path → *file
}

type file struct {
	size, modTime int64
	lines         []string
	vaulted       bool
}

// load notices changes, as a file may be mended while a run waits.
func (f *Files) load(path string) *file {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() { // a pipe cannot be read again
		return &file{}
	}
	entry, _ := f.read.Load(path)
	if known, ok := entry.(*file); ok && known.size == info.Size() && known.modTime == info.ModTime().UnixNano() {
		return known
	}
	data, _ := os.ReadFile(path) // the line is a courtesy
	fresh := &file{size: info.Size(), modTime: info.ModTime().UnixNano(), vaulted: vault.IsEncrypted(data)}
	if !fresh.vaulted {
		fresh.lines = Lines(data)
	}
	f.read.Store(path, fresh)
	return fresh
}

// Lines splits a file's content as YAML and Jinja count its lines.
func Lines(data []byte) []string {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n")
}

// IsVaulted reports whether a whole file is encrypted.
func (f *Files) IsVaulted(path string) bool { return f.load(path).vaulted }

// Spot is a stretch of a line. A width of 0 stands for the word that starts there.
type Spot struct {
	value.Pos
	Width int
}

// End returns the last line of the YAML mapping that starts at pos.
func End(lines []string, pos value.Pos) int { return lastIndented(lines, pos.Line, pos.Col-1, false) }

// lastIndented returns the last of the lines after first that are indented by at least indent.
// The items of a key's list may stand one column further left.
func lastIndented(lines []string, first, indent int, ofKey bool) int {
	last := first
	for i := first; i < len(lines); i++ {
		text := strings.TrimLeft(lines[i], " \t")
		depth := len(lines[i]) - len(text)
		if text == "" || text[0] == '#' {
			continue
		}
		if depth < indent && (!ofKey || depth < indent-1 || text[0] != '-') {
			break
		}
		last = i + 1
	}
	return last
}

// InValue finds texts in the value of the key at pos, each at or after the one before.
// It returns the last that it found, or else the key.
func (f *Files) InValue(pos value.Pos, texts ...string) Spot {
	lines := f.load(pos.File).lines
	if pos.Line < 1 || pos.Line > len(lines) {
		return Spot{Pos: pos}
	}
	line, last := lines[pos.Line-1], pos.Line
	from := offset(line, pos.Col)
	if pos.Col > 0 { // INI and JSON have no columns
		last = lastIndented(lines, pos.Line, pos.Col, true)
		from += len(key.FindString(line[from:]))
	}
	return narrow(lines[:last], pos, from, texts)
}

var key = regexp.MustCompile(`^[^\s:{]+:(\s|$)`)

// InTemplate finds a text in the statement that starts on a template's line.
func (f *Files) InTemplate(pos value.Pos, text string) Spot {
	lines := f.load(pos.File).lines
	if pos.Line < 1 || pos.Line > len(lines) {
		return Spot{Pos: pos}
	}
	const longestStatement = 50
	return narrow(lines[:min(len(lines), pos.Line+longestStatement)], pos, 0, []string{text})
}

// narrow searches from a byte of pos's line to the end of lines.
func narrow(lines []string, pos value.Pos, from int, texts []string) Spot {
	rest := strings.Join(lines[pos.Line-1:], "\n")
	spot := Spot{Pos: pos}
	for _, text := range texts {
		text, isMember := strings.CutPrefix(text, Member)
		i := find(rest[from:], text, isMember)
		if i < 0 {
			continue
		}
		from += i
		start := strings.LastIndexByte(rest[:from], '\n') + 1
		spot.Line, spot.Col = pos.Line+strings.Count(rest[:from], "\n"), utf8.RuneCountInString(rest[start:from])+1
		spot.Width = utf8.RuneCountInString(text)
	}
	return spot
}

// Member, in front of a name to be found, says that it is an attribute or a key, and no variable.
const Member = "\x00"

// find returns where text stands as a whole word. Of several uses of a name, it picks the likeliest to have failed.
func find(s, text string, isMember bool) (found int) {
	found = -1
	isName := strings.IndexFunc(text, func(r rune) bool { return r < utf8.RuneSelf && !isWord(byte(r)) }) < 0
	leastDoubt, scanned, inBraces := math.MaxInt, 0, false
	for at := 0; text != "" && leastDoubt > 0; at++ {
		i := strings.Index(s[at:], text)
		if i < 0 {
			break
		}
		at += i
		end := at + len(text)
		if (at > 0 && isWord(s[at-1]) && isWord(s[at])) || (end < len(s) && isWord(s[end-1]) && isWord(s[end])) {
			continue
		}
		if !isName {
			return at
		}
		for _, brace := range braces.FindAllString(s[scanned:at], -1) {
			inBraces = brace[0] == '{'
		}
		scanned = at
		doubt := 0
		for _, against := range []bool{!inBraces, isMember != ownerEnd.MatchString(s[max(at-2, 0):at]), guard.MatchString(s[end:])} {
			doubt *= 2
			if against {
				doubt++
			}
		}
		if doubt < leastDoubt {
			found, leastDoubt = at, doubt
		}
	}
	return found
}

var (
	braces   = regexp.MustCompile(`\{[{%]|[}%]\}`)
	ownerEnd = regexp.MustCompile(`(\.|\[['"])$`)
	guard    = regexp.MustCompile(`^(['"]\])?\s*(\|\s*(default|d)\b|is +(not +)?(un)?defined\b)`)
)

func isWord(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// offset returns the byte at which a column starts.
func offset(line string, col int) int {
	for i := range line {
		col--
		if col <= 0 {
			return i
		}
	}
	return len(line)
}

// Place is file:line, with a path from the working folder if the file is below it.
func Place(pos value.Pos) string {
	here, _ := os.Getwd() // without it, paths stay absolute
	real, _ := filepath.EvalSymlinks(here)
	for _, dir := range []string{here, real} {
		if relative, err := filepath.Rel(dir, pos.File); err == nil && filepath.IsLocal(relative) {
			pos.File = relative
			break
		}
	}
	return Printable(pos.String())
}
