package facts

import (
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/value"
)

// onMac has the collectors that stand in on macOS for those that read Linux's /proc and /sys.
var onMac = map[string]func(h *host, facts *value.Dict){
	"hardware": macHardware,
	"loadavg":  func(h *host, facts *value.Dict) { setLoadAverage(facts, strings.Trim(h.sysctl()["vm.loadavg"], "{}")) },
	"virtual":  func(_ *host, facts *value.Dict) { setVirtualization(facts, "", "", nil) },
}

// isMac is false until uname has answered. So Linux's questions go out with that one, and cost no further round trip.
func (h *host) isMac() bool { return h.uname().system == "Darwin" }

// sysctl gives the kernel's values by name. An unknown name makes the program fail, but it still prints the others.
func (h *host) sysctl() map[string]string {
	answer := h.Ask(program.Query("/usr/sbin/sysctl", "hw.model", "hw.memsize", "hw.physicalcpu", "hw.logicalcpu",
		"kern.osversion", "kern.osrevision", "kern.boottime", "machdep.cpu.brand_string", "vm.loadavg"))
	return byLabel(string(answer.Stdout))
}

func byLabel(text string) map[string]string {
	values := map[string]string{}
	for label, text := range labelled(text) {
		values[label] = text
	}
	return values
}

// macHardware gives the counts of processors as text, as Ansible does on macOS.
func macHardware(h *host, facts *value.Dict) {
	kernel, pages, now := h.sysctl(), h.Output("/usr/bin/vm_stat"), h.Output("date", "+%s")
	for _, pair := range [][2]string{
		{"model", "hw.model"}, {"product_name", "hw.model"}, {"osversion", "kern.osversion"}, {"osrevision", "kern.osrevision"},
		{"processor", "machdep.cpu.brand_string"}, {"processor_cores", "hw.physicalcpu"}, {"processor_vcpus", "hw.logicalcpu"},
	} {
		setIf(facts, pair[0], kernel[pair[1]])
	}
	if total := number(kernel["hw.memsize"]) >> 20; total > 0 {
		var free int64
		if pages != "" {
			free = total - usedMemory(pages)>>20
		}
		facts.Update(value.NewDict("memtotal_mb", total, "memfree_mb", free))
	}
	// The time of boot reads { sec = 1700000000, usec = 0 }.
	if boot := number(strings.TrimSuffix(field(kernel["kern.boottime"], 3), ",")); boot > 0 && now != "" {
		facts.Set("uptime_seconds", number(now)-boot)
	}
}

// usedMemory reads vm_stat, and gives bytes. Its heading has the size of a page, which is larger on Apple's processors.
func usedMemory(vmStat string) (bytes int64) {
	counts, pageSize := byLabel(vmStat), number(after(strings.Fields(vmStat), "of"))
	for _, kind := range []string{"wired down", "active", "inactive"} {
		bytes += pageSize * number(strings.TrimSuffix(counts["Pages "+kind], "."))
	}
	return bytes
}

// isPythonInstaller reports whether a program is macOS's placeholder, which opens a window that offers the developer tools.
func (h *host) isPythonInstaller(path string) bool {
	return path == systemPython && h.isMac() && h.Output("/usr/bin/xcode-select", "--print-path") == ""
}
