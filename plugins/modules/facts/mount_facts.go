package facts

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const fromProgram = "mount"

var (
	mountedTables = []string{"/etc/mtab", "/proc/mounts"}
	sourceAliases = map[string][]string{"dynamic": mountedTables, "static": {"/etc/fstab"}, "all": append(slices.Clone(mountedTables), "/etc/fstab")}
	// Linux names the type before the options, and the BSDs among them.
	printedMount = regexp.MustCompile(`^(.+?) on (.+?) (?:type (\S+) \((.*)\)|\(([^,)]+)(?:, (.*))?\))$`)
)

func mountFacts(t *plugin.Task) error {
	if t.Has("timeout") && timeoutOf(t) <= 0 {
		return errors.New("argument 'timeout' must be a positive number or null, not " + t.String("timeout"))
	}
	all, err := readMounts(t)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(m *value.Dict) bool {
		return !matchesAny(t, "devices", m.At("device")) || !matchesAny(t, "fstypes", m.At("fstype"))
	})
	if err := describeMounts(t, all); err != nil {
		return err
	}
	byPoint, aggregate, seen, repeated := value.NewDict(), value.NewList(), map[string]bool{}, false
	for _, m := range all {
		context, _ := m.At("ansible_context").(*value.Dict)
		place := value.Str(context.At("source")) + "\x00" + value.Str(m.At("mount"))
		repeated, seen[place] = repeated || seen[place], true
		if !byPoint.Has(m.At("mount")) {
			byPoint.Set(m.At("mount"), m)
		}
		if t.Bool("include_aggregate_mounts") {
			aggregate.Items = append(aggregate.Items, m)
		}
	}
	if repeated && !t.Has("include_aggregate_mounts") {
		t.Warn("mount_facts: a source has one mount point several times, and only the first is given. Set include_aggregate_mounts to see all, or to silence this")
	}
	t.Set("ansible_facts", value.NewDict("mount_points", byPoint, "aggregate_mounts", aggregate))
	return nil
}

func timeoutOf(t *plugin.Task) float64 {
	seconds, _ := t.Options.At("timeout").(float64)
	return seconds
}

func matchesAny(t *plugin.Task, option string, name value.Value) bool {
	patterns := t.Strings(option)
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return pyre.Fnmatch(value.Str(name), pattern) })
}

// readMounts reads each source once, under whatever name.
func readMounts(t *plugin.Task) (all []*value.Dict, err error) {
	given, sources := t.Strings("sources"), []string{}
	if len(given) == 0 {
		given = []string{"all"}
	}
	for _, source := range given {
		if source == "" {
			return nil, errors.New("sources contains an empty string")
		} else if files := sourceAliases[source]; files != nil {
			sources = append(sources, files...)
		} else {
			sources = append(sources, source)
		}
	}
	var ops []protocol.Op
	for _, source := range sources {
		ops = append(ops, protocol.Op{Op: protocol.OpResolve, Path: source}, program.Read(source))
	}
	results, _ := t.Do(ops...) // a source that is missing is skipped
	read, wantsMounted, hasMounted := map[string]bool{}, false, false
	for i, source := range sources {
		file, text := cmp.Or(results[2*i].Path, source), string(results[2*i+1].Data)
		isMounted := slices.Contains(mountedTables, source)
		wantsMounted, hasMounted = wantsMounted || isMounted, hasMounted || isMounted && text != ""
		if source == fromProgram && !read[fromProgram] {
			printed, err := askMount(t)
			if err != nil {
				return nil, err
			}
			all, read[fromProgram] = append(all, printed...), true
		} else if source != fromProgram && !read[file] {
			all, read[file] = append(all, parseTable(source, text)...), true
		}
	}
	if !wantsMounted || hasMounted || read[fromProgram] {
		return all, nil
	}
	printed, err := askMount(t)
	return append(all, printed...), err
}

func mountEntry(source, line, device, point, fstype, options string) *value.Dict {
	return value.NewDict("ansible_context", value.NewDict("source", source, "source_data", line),
		"device", device, "mount", point, "fstype", fstype, "options", options, "uuid", nil)
}

func parseTable(source, text string) (all []*value.Dict) {
	for line := range strings.Lines(text) {
		f := strings.Fields(line)
		if len(f) < 4 || strings.HasPrefix(f[0], "#") {
			continue
		}
		m := mountEntry(source, strings.TrimSpace(line), unescapeMount(f[0]), unescapeMount(f[1]), f[2], unescapeMount(f[3]))
		for i, key := range []string{"dump", "passno"} {
			if n, err := strconv.Atoi(field(line, 4+i)); err == nil {
				m.Set(key, n)
			}
		}
		all = append(all, m)
	}
	return all
}

func askMount(t *plugin.Task) (all []*value.Dict, err error) {
	if !t.Has("mount_binary") {
		return nil, nil
	}
	op := program.Query(t.String("mount_binary"))
	op.Timeout = timeoutOf(t)
	printed, err := program.Must(t, op)
	if plugin.Code(err) == protocol.Timeout {
		return nil, timedOut(t, "Listing the mounts")
	}
	for line := range strings.SplitSeq(printed, "\n") {
		if m := printedMount.FindStringSubmatch(line); m != nil {
			all = append(all, mountEntry(fromProgram, line, m[1], m[2], m[3]+m[5], m[4]+strings.ReplaceAll(m[6], ", ", ",")))
		}
	}
	return all, err
}

func timedOut(t *plugin.Task, what string) error {
	message := what + " timed out after " + t.String("timeout") + " seconds"
	switch t.String("on_timeout") {
	case "error":
		return errors.New(message)
	case "warn":
		t.Warn(message)
	}
	return nil
}

// describeMounts adds sizes and UUIDs. Each mount point is asked on its own, since a server may be gone.
func describeMounts(t *plugin.Task, all []*value.Dict) error {
	h := &host{Survey: survey.New(&t.Host), timeout: timeoutOf(t)}
	sizes := map[string]*value.Dict{}
	err := h.Run(func() {
		uuids := h.namesUnder("/dev/disk/by-uuid")
		for _, m := range all {
			device, point := value.Str(m.At("device")), value.Str(m.At("mount"))
			if uuid, isNamed := strings.CutPrefix(device, "UUID="); isNamed {
				m.Set("uuid", uuid)
			} else if uuid := h.uuidOf(device, uuids); uuid != "" {
				m.Set("uuid", uuid)
			}
			if sizes[point] = value.NewDict(); strings.HasPrefix(point, "/") {
				addSizes(h, value.NewDict(point, sizes[point]), point)
			}
		}
	})
	for _, point := range slices.Sorted(maps.Keys(sizes)) {
		if _, isLate := sizes[point].Delete("note"); isLate {
			err = cmp.Or(err, timedOut(t, "Getting the size of "+point))
		}
	}
	for _, m := range all {
		m.Update(sizes[value.Str(m.At("mount"))])
	}
	return err
}
