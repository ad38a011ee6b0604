package accounts

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func getent(t *plugin.Task) error {
	database, separator := t.String("database"), t.String("split")
	if !t.Has("split") && slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, database) {
		separator = ":"
	}
	argv := program.Args{"getent"}
	argv.Option(t, "-s", "service")
	argv = append(argv, database)
	argv.Option(t, "--", "key")
	done, err := program.Run(t, program.Query(argv...))
	if err != nil {
		return err
	}
	const notFound = "One or more supplied key could not be found in the database."
	switch {
	case done.RC == 0:
		t.Set("ansible_facts", value.NewDict("getent_"+database, parseRecords(done.Stdout, separator)))
	case done.RC == 1:
		return errors.New("Missing arguments, or database unknown.")
	case done.RC == 2 && t.Bool("fail_key"):
		return errors.New(notFound)
	case done.RC == 2:
		t.Set("ansible_facts", value.NewDict("getent_"+database, value.NewDict(t.Options.At("key"), nil)))
		t.Set("msg", notFound)
	case done.RC == 3:
		return errors.New("Enumeration not supported on this database.")
	default:
		return errors.New("Unexpected failure!")
	}
	return nil
}

// parseRecords maps each first field to the others, or to a list of such lists if it comes again.
func parseRecords(output, separator string) *value.Dict {
	records, seen := value.NewDict(), map[string][]value.Value{}
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(strings.TrimRight(line, "\r\n"), separator)
		}
		if len(fields) == 0 {
			continue
		}
		key := fields[0]
		seen[key] = append(seen[key], value.Strings(fields[1:]))
		if len(seen[key]) == 1 {
			records.Set(key, seen[key][0])
		} else {
			records.Set(key, value.NewList(seen[key]...))
		}
	}
	return records
}
