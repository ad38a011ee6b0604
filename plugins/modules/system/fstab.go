package system

import (
	"slices"
	"strconv"
	"strings"
)

// fstabEntry is a line of fstab(5), unescaped.
type fstabEntry struct{ src, path, fstype, opts, dump, passno string }

var fstabEscapes = strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`)

func (e fstabEntry) fields() []string {
	fields := []string{e.src, e.path, e.fstype, e.opts, e.dump, e.passno}
	for i, field := range fields {
		fields[i] = fstabEscapes.Replace(field)
	}
	return fields
}

// unescapeOctal reads the \040 of fstab and mountinfo.
func unescapeOctal(field string) string {
	var out strings.Builder
	for i := 0; i < len(field); i++ {
		if field[i] == '\\' && i+4 <= len(field) {
			if code, err := strconv.ParseUint(field[i+1:i+4], 8, 8); err == nil {
				out.WriteByte(byte(code))
				i += 3
				continue
			}
		}
		out.WriteByte(field[i])
	}
	return out.String()
}

// fieldsOf returns the fields of a line about e's mount point, or nil for any other line.
func (e fstabEntry) fieldsOf(line string) []string {
	fields := strings.Fields(line)
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	if len(fields) < 4 || len(fields) > 6 || unescapeOctal(fields[1]) != e.path {
		return nil
	}
	// Swap areas share the mount point "none", so their source tells them apart.
	if e.src != "" && fields[1] == "none" && fields[2] == "swap" && unescapeOctal(fields[0]) != e.src {
		return nil
	}
	return fields
}

func (e fstabEntry) addTo(table string) string {
	var out strings.Builder
	want, found := e.fields(), false
	same := func(a, b string) bool { return unescapeOctal(a) == unescapeOctal(b) }
	for line := range strings.Lines(table) {
		if fields := e.fieldsOf(line); fields != nil {
			found = true
			if !slices.EqualFunc(fields, want, same) {
				line = strings.Join(want, " ") + "\n"
			}
		}
		out.WriteString(line)
	}
	if !found {
		if table != "" && !strings.HasSuffix(table, "\n") {
			out.WriteByte('\n')
		}
		out.WriteString(strings.Join(want, " ") + "\n")
	}
	return out.String()
}

func (e fstabEntry) removeFrom(table string) string {
	var out strings.Builder
	for line := range strings.Lines(table) {
		if e.fieldsOf(line) == nil {
			out.WriteString(line)
		}
	}
	return out.String()
}

// mountedSource returns the source of the topmost mount at path, by proc_pid_mountinfo(5).
func mountedSource(mountinfo, path string) (source string, mounted bool) {
	for line := range strings.Lines(mountinfo) {
		fields := strings.Fields(line)
		if dash := slices.Index(fields, "-"); dash > 4 && dash+2 < len(fields) && unescapeOctal(fields[4]) == path {
			source, mounted = unescapeOctal(fields[dash+2]), true
		}
	}
	return source, mounted
}
