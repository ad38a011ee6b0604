package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/failure"
	"github.com/wasible/wasible/host/internal/source"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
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

// describeError puts an error's cause first, as Ansible does, and then its place, the line there and the way to it.
func describeError(err error) string {
	text, whole := err.Error(), err
	var place *diag.Error
	for inner := err; ; inner = place.Err {
		found, ok := errors.AsType[*diag.Error](inner)
		if !ok {
			break
		}
		place = found
		if place.Pos.File != "" {
			text = strings.Replace(text, place.Pos.String()+": ", "", 1)
			err = place
		}
	}
	innermost, ok := errors.AsType[*diag.Error](err)
	if !ok || innermost.Pos.File == "" {
		return text
	}
	text += fmt.Sprintf("\n\nThe error appears to be in '%s'", innermost.Pos.File)
	if pos := innermost.Pos; pos.Line > 0 {
		text += fmt.Sprintf(": line %d, column %d.", pos.Line, max(pos.Col, 1))
	}
	if lines := locate(whole, innermost); len(lines) > 0 {
		text += "\n\n" + strings.Join(lines, "\n")
	}
	return text
}

// locate shows the line of place, which is within err, and the includes that led to its file.
func locate(err error, place *diag.Error) (lines []string) {
	var files source.Files
	var origins []playbook.Origin
	if load, ok := errors.AsType[*playbook.LoadError](err); ok {
		origins = load.Origins
	}
	spot := source.Spot{Pos: place.Pos}
	if len(origins) > 0 && origins[0].Pos == place.Pos { // the statement itself is at fault
		spot, origins = files.InValue(place.Pos, origins[0].Role), origins[1:]
	} else if spot.Col == 0 && strings.Contains(place.Error(), "{{") {
		spot = files.InValue(place.Pos, "{{")
	}
	if template, ok := errors.AsType[*failure.TemplateError](place); ok {
		lines = template.Explanation
	} else if spot.Line > 0 {
		lines = files.Excerpt(spot)
	}
	if unknown, ok := errors.AsType[*playbook.UnknownKeyword](err); ok {
		if nearest := source.Nearest(unknown.Name, unknown.Known); nearest != "" {
			lines = append(lines, "did you mean `"+nearest+"`?")
		}
	}
	return slices.Concat(lines, files.Origins(origins))
}
