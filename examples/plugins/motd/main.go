// Motd is a module that keeps a framed message in a file.
package main

import (
	"strings"
	"unicode/utf8"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func init() { plugin.Module("motd", motd) }

func main() {}

func motd(t *plugin.Task) error {
	path, want := t.String("path"), frame(t.String("message"))
	have, err := t.ReadFile(path)
	if err != nil && plugin.Code(err) != protocol.NotFound {
		return err
	}
	if string(have) == want {
		return nil
	}
	t.AddDiff(path, string(have), want)
	if !t.Check {
		if err := t.WriteFile(path, []byte(want)); err != nil {
			return err
		}
	}
	t.Changed()
	return nil
}

func frame(message string) string {
	lines := strings.Split(strings.TrimRight(message, "\n"), "\n")
	width := 0
	for _, line := range lines {
		width = max(width, utf8.RuneCountInString(line))
	}
	for i, line := range lines {
		lines[i] = "| " + line + strings.Repeat(" ", width-utf8.RuneCountInString(line)) + " |\n"
	}
	rule := "+" + strings.Repeat("-", width+2) + "+\n"
	return rule + strings.Join(lines, "") + rule
}
