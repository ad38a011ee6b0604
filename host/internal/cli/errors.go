package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// duplicateKey applies the duplicate_dict_key setting.
func (a *app) duplicateKey(key value.Value, pos value.Pos) error {
	err := diag.Parsef(pos, "found a duplicate dict key (%s).", value.Str(key))
	switch a.config.String("DUPLICATE_YAML_DICT_KEY") {
	case "error":
		return err
	case "warn":
		a.warn(err.Error() + " Using last defined value only.")
	}
	return nil
}

// explain puts an error's cause first, as Ansible does, and then its place and the line there.
func explain(err error) string {
	text := err.Error()
	var place *diag.Error
	for inner := err; ; inner = place.Err {
		found, ok := errors.AsType[*diag.Error](inner)
		if !ok {
			break
		}
		if place = found; place.Pos.File != "" {
			text = strings.Replace(text, place.Pos.String()+": ", "", 1)
			err = place
		}
	}
	innermost, ok := errors.AsType[*diag.Error](err)
	if !ok || innermost.Pos.File == "" {
		return text
	}
	pos := innermost.Pos
	text += fmt.Sprintf("\n\nThe error appears to be in '%s'", pos.File)
	if pos.Line == 0 {
		return text
	}
	text += fmt.Sprintf(": line %d, column %d.\n\n%s:", pos.Line, max(pos.Col, 1), pos)
	source, _ := os.ReadFile(pos.File) // the line is a courtesy
	if lines := strings.SplitN(string(source), "\n", pos.Line+1); len(lines) >= pos.Line {
		const shown = 200
		line := strings.TrimSpace(lines[pos.Line-1])
		text += " " + line[:min(len(line), shown)]
	}
	return text
}
