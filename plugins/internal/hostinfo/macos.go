package hostinfo

import (
	"strconv"
	"strings"
)

// macOS has no getent, and its /etc/passwd and /etc/group hold only the system's own accounts.

// MacLookUp is the command that finds a name or number in "passwd" or "group" on macOS.
func MacLookUp(database, key string) []string {
	category, number := "user", "uid"
	if database == "group" {
		category, number = "group", "gid"
	}
	if _, err := strconv.Atoi(key); err == nil {
		return []string{"dscacheutil", "-q", category, "-a", number, key}
	}
	return []string{"dscacheutil", "-q", category, "-a", "name", key}
}

// MacEntry turns what MacLookUp prints into the fields that getent would give, or nil if it has found nothing.
func MacEntry(database, output string) []string {
	first, _, _ := strings.Cut(output, "\n\n") // each directory that knows the account gives a record
	record := map[string]string{}
	for line := range strings.Lines(first) {
		label, text, _ := strings.Cut(line, ":")
		record[label] = strings.TrimSpace(text)
	}
	id := func(label string) string {
		n, _ := strconv.ParseInt(record[label], 10, 64)
		return strconv.FormatUint(uint64(uint32(n)), 10) // nobody is shown as -2
	}
	switch {
	case record["name"] == "":
		return nil
	case database == "group":
		return []string{record["name"], record["password"], id("gid"), strings.Join(strings.Fields(record["users"]), ",")}
	}
	return []string{record["name"], record["password"], id("uid"), id("gid"), record["gecos"], record["dir"], record["shell"]}
}
