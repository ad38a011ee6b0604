package facts

import (
	"cmp"
	"path"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

type mount struct{ device, point, fstype, options, dump, passno string }

var unescapeMount = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`, `\043`, "#").Replace

func parseMounts(table string) []mount {
	var all []mount
	for line := range strings.Lines(table) {
		if f := strings.Fields(line); len(f) >= 6 {
			all = append(all, mount{unescapeMount(f[0]), unescapeMount(f[1]), f[2], unescapeMount(f[3]), f[4], f[5]})
		}
	}
	return all
}

func (m mount) isStorage() bool {
	return m.fstype != "none" && (strings.HasPrefix(m.device, "/") || strings.HasPrefix(m.device, `\`) || strings.Contains(m.device, ":/"))
}

func mounts(h *host, facts *value.Dict) {
	bound := map[string]bool{}
	for line := range strings.Lines(h.File("/proc/self/mountinfo")) {
		if field(line, 3) != "/" {
			bound[unescapeMount(field(line, 4))] = true
		}
	}
	uuids := h.namesUnder("/dev/disk/by-uuid")
	byPoint := value.NewDict()
	var onDevices []string
	for _, m := range parseMounts(h.File("/proc/mounts")) {
		if !m.isStorage() {
			continue
		}
		if bound[m.point] && !strings.Contains(m.options, "bind") {
			m.options += ",bind"
		}
		entry := value.NewDict("mount", m.point, "device", m.device, "fstype", m.fstype, "options", m.options,
			"dump", number(m.dump), "passno", number(m.passno), "uuid", "N/A")
		byPoint.Set(m.point, entry)
		if !strings.HasPrefix(m.device, "/dev/") {
			addSizes(h, byPoint, m.point) // on its own: a server that is gone must not hide the others
			continue
		}
		onDevices = append(onDevices, m.point)
		entry.Set("uuid", cmp.Or(h.uuidOf(m.device, uuids), "N/A"))
	}
	if len(onDevices) > 0 {
		addSizes(h, byPoint, onDevices...)
	}
	list := value.NewList()
	for _, entry := range byPoint.All() {
		list.Items = append(list.Items, entry)
	}
	facts.Set("mounts", list)
}

// uuidOf takes the names under /dev/disk/by-uuid, and gives "" for a device that has none.
func (h *host) uuidOf(device string, uuids map[string][]string) string {
	if len(uuids) > 0 && strings.HasPrefix(device, "/dev/") {
		if names := uuids[path.Base(cmp.Or(h.Link(device), device))]; len(names) > 0 {
			return names[0]
		}
	}
	return ""
}

func addSizes(h *host, byPoint *value.Dict, points ...string) {
	op := program.Query(append([]string{"stat", "-fc", "%S %s %b %a %c %d %n"}, points...)...)
	op.Timeout = h.timeout
	result := h.Ask(op)
	if result.Error != nil && result.Error.Code == protocol.Timeout {
		for _, point := range points {
			h.warn("Timeout exceeded when getting mount info for " + point)
			if entry, ok := byPoint.At(point).(*value.Dict); ok {
				entry.Set("note", "Could not get extra information due to timeout")
			}
		}
	}
	for line := range strings.SplitSeq(string(result.Stdout), "\n") {
		f := strings.SplitN(line, " ", 7)
		entry, ok := byPoint.At(f[len(f)-1]).(*value.Dict)
		if !ok || len(f) < 7 {
			continue
		}
		unit, blocks, available, inodes, freeInodes := number(f[0]), number(f[2]), number(f[3]), number(f[4]), number(f[5])
		entry.Update(value.NewDict("size_total", unit*blocks, "size_available", unit*available, "block_size", number(f[1]),
			"block_total", blocks, "block_available", available, "block_used", blocks-available,
			"inode_total", inodes, "inode_available", freeInodes, "inode_used", inodes-freeInodes))
	}
}
