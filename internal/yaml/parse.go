package yaml

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"
	"sync"

	yamlv3 "gopkg.in/yaml.v3"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// Unicode noncharacters stand in for what libyaml accepts and yaml.v3 does not.
const (
	questionMark = "\ufdd0" // inside a plain scalar in a flow collection
	escapedSlash = "\ufdd1" // \/ in double quotes
)

func parse(data []byte, file string) ([]*yamlv3.Node, error) {
	documents, err := decode(data)
	if err == nil {
		return documents, nil
	}
	if !bytes.ContainsAny(data, questionMark+escapedSlash) {
		data = disguise(data)
		if documents, err = decode(data); err == nil {
			for _, document := range documents {
				restore(document)
			}
			return documents, nil
		}
	}
	return nil, syntaxError(data, file, err)
}

func decode(data []byte) ([]*yamlv3.Node, error) {
	var documents []*yamlv3.Node
	var lines [][]rune
	if loneTag().Match(data) {
		for line := range bytes.Lines(trimBOM(data)) {
			lines = append(lines, bytes.Runes(line))
		}
	}
	decoder := yamlv3.NewDecoder(bytes.NewReader(data))
	for {
		document := new(yamlv3.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		markLoneTags(document, lines)
		documents = append(documents, document)
	}
}

var loneTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`![ \t]*(?:[\r\n#,:\]}]|$)`) })

// markLoneTags makes a value of just ! the empty string. yaml.v3 drops that tag, leaving a null.
func markLoneTags(n *yamlv3.Node, lines [][]rune) {
	if n.Kind == yamlv3.ScalarNode && n.Style == 0 && n.Value == "" && n.Line <= len(lines) {
		if line := lines[n.Line-1]; n.Column <= len(line) && line[n.Column-1] == '!' {
			n.Style = yamlv3.SingleQuotedStyle
		}
	}
	for _, child := range n.Content {
		markLoneTags(child, lines)
	}
}

func disguise(data []byte) []byte {
	out := make([]byte, 0, len(data)+64)
	inHeader := true
	for line := range bytes.Lines(trimBOM(data)) {
		if inHeader && bytes.HasPrefix(line, []byte("%YAML 1.2")) {
			line = bytes.Replace(line, []byte("1.2"), []byte("1.1"), 1)
		}
		inHeader = inHeader && !bytes.HasPrefix(line, []byte("---"))
		lastVisible := byte('[')
		for i := 0; i < len(line); i++ {
			c := line[i]
			switch {
			case c == '\\' && bytes.HasPrefix(line[i:], []byte(`\\`)):
				out = append(out, `\\`...)
				i++
			case c == '\\' && bytes.HasPrefix(line[i:], []byte(`\/`)):
				out = append(out, escapedSlash...)
				i++
			case c == '?' && !startsToken(lastVisible, i > 0 && line[i-1] == ' '):
				out = append(out, questionMark...)
			default:
				out = append(out, c)
			}
			if c != ' ' {
				lastVisible = c
			}
		}
	}
	return out
}

// startsToken reports whether a new token may begin after the character last.
func startsToken(last byte, spaced bool) bool {
	return strings.IndexByte("[{,", last) >= 0 || spaced && strings.IndexByte("-?:", last) >= 0
}

func restore(n *yamlv3.Node) {
	slash := `\/`
	if n.Style&yamlv3.DoubleQuotedStyle != 0 {
		slash = "/"
	}
	n.Value = strings.ReplaceAll(strings.ReplaceAll(n.Value, questionMark, "?"), escapedSlash, slash)
	for _, child := range n.Content {
		restore(child)
	}
}

// syntaxError finds the line at fault as the shortest start of the file that
// fails alike: yaml.v3 names only the line on which the enclosing block began.
func syntaxError(data []byte, file string, cause error) error {
	var ends []int
	end := 0
	for line := range bytes.Lines(data) {
		end += len(line)
		ends = append(ends, end)
	}
	index := sort.Search(len(ends)-1, func(i int) bool {
		_, err := decode(data[:ends[i]])
		return err != nil && err.Error() == cause.Error()
	})
	message := strings.TrimPrefix(cause.Error(), "yaml: ")
	if strings.HasPrefix(message, "line ") {
		_, message, _ = strings.Cut(message, ": ")
	}
	start := 0
	if index > 0 {
		start = ends[index-1]
	}
	switch line := data[start:ends[index]]; {
	case strings.Contains(message, "UTF-8"):
		message += " (save the file as UTF-8)"
	case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")):
		message += " (indent with spaces, not tabs)"
	case bytes.Contains(data[:ends[index]], []byte(":\u00a0")):
		message += " (a colon is followed by a no-break space)"
	case bytes.Contains(line, []byte(": {{")) || bytes.Contains(line, []byte("- {{")):
		message += unquotedTemplateHint
	}
	return diag.Parsef(value.Pos{File: file, Line: index + 1}, "Syntax Error while loading YAML: %s", message)
}

const unquotedTemplateHint = " (a value that starts with {{ needs quotes around it)"
