package facts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

func hardware(h *host, facts *value.Dict) {
	processors(facts, h.File("/proc/cpuinfo"), h.uname().machine)
	for label, text := range labelled(h.File("/proc/self/status")) {
		if label == "Cpus_allowed_list" {
			facts.Set("processor_nproc", countRanges(text))
		}
	}
	memory(facts, h.File("/proc/meminfo"))
	firmware(h, facts)
	if h.wants("devices", "device_links") {
		devices(h, facts)
	}
	if seconds, _, found := strings.Cut(h.File("/proc/uptime"), "."); found {
		facts.Set("uptime_seconds", number(seconds))
	}
	if h.wants("lvm") {
		logicalVolumes(h, facts)
	}
	if h.wants("mounts") {
		mounts(h, facts)
	}
}

// countRanges counts the members of a list such as 0-3,8.
func countRanges(list string) (count int64) {
	for span := range strings.SplitSeq(list, ",") {
		first, last, _ := strings.Cut(span, "-")
		count += number(cmp.Or(last, first)) - number(first) + 1
	}
	return count
}

func processors(facts *value.Dict, cpuinfo, machine string) {
	if cpuinfo == "" {
		return
	}
	var (
		names           []string
		socket, core    string
		count           int64
		counts          = map[string]int64{}
		cores, siblings = value.NewDict(), value.NewDict() // by socket, and by core
	)
	for label, text := range labelled(cpuinfo) {
		counts[label]++
		switch label {
		case "model name", "Processor", "vendor_id", "cpu", "Vendor", "processor":
			names = append(names, text)
		case "physical id":
			socket = text
			if !cores.Has(socket) {
				cores.Set(socket, 1)
			}
		case "core id":
			core = text
			if !siblings.Has(core) {
				siblings.Set(core, 1)
			}
		case "cpu cores":
			cores.Set(socket, number(text))
		case "siblings":
			siblings.Set(core, number(text))
		case "# processors":
			count = number(text)
		}
	}
	count = cmp.Or(count, counts["processor"], 1)
	sockets, perSocket, perCore := cmp.Or(int64(cores.Len()), count), firstCount(cores), int64(1)
	if siblings.Len() > 0 {
		perCore = max(1, firstCount(siblings)/perSocket)
	}
	if machine == "s390x" {
		sockets, perSocket = 1, count
	}
	facts.Update(value.NewDict("processor", names, "processor_count", sockets, "processor_cores", perSocket,
		"processor_threads_per_core", perCore, "processor_vcpus", sockets*perSocket*perCore, "processor_nproc", count))
}

func firstCount(counts *value.Dict) int64 {
	for _, count := range counts.All() {
		n, _ := count.(int64)
		return max(n, 1)
	}
	return 1
}

func memory(facts *value.Dict, meminfo string) {
	if meminfo == "" {
		return
	}
	mb := map[string]int64{}
	for label, text := range labelled(meminfo) {
		mb[label] = number(field(text, 0)) / 1024
	}
	total, free, swap, swapFree := mb["MemTotal"], mb["MemFree"], mb["SwapTotal"], mb["SwapFree"]
	reclaimable := free + mb["Cached"] + mb["Buffers"]
	facts.Update(value.NewDict("memtotal_mb", total, "memfree_mb", free, "swaptotal_mb", swap, "swapfree_mb", swapFree,
		"memory_mb", value.NewDict(
			"real", value.NewDict("total", total, "used", total-free, "free", free),
			"nocache", value.NewDict("free", reclaimable, "used", total-reclaimable),
			"swap", value.NewDict("total", swap, "free", swapFree, "used", swap-swapFree, "cached", mb["SwapCached"]))))
}

// chassisTypes are SMBIOS's, from 1.
var chassisTypes = strings.Split("Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,"+
	"Hand Held,Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis,"+
	"Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA,"+
	"Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC", ",")

func (h *host) dmi(name string) string { return h.File("/sys/devices/virtual/dmi/id/" + name) }

func firmware(h *host, facts *value.Dict) {
	for name := range strings.FieldsSeq("bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor " +
		"board_version chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version") {
		facts.Set(name, cmp.Or(h.dmi(name), "NA"))
	}
	facts.Set("system_vendor", cmp.Or(h.dmi("sys_vendor"), "NA"))
	form := "NA"
	if kind, err := strconv.Atoi(h.dmi("chassis_type")); err == nil {
		form = "unknown (" + strconv.Itoa(kind) + ")"
		if kind >= 1 && kind <= len(chassisTypes) {
			form = chassisTypes[kind-1]
		}
	}
	facts.Set("form_factor", form)
}

func logicalVolumes(h *host, facts *value.Dict) {
	facts.Set("lvm", "N/A")
	program := h.Which("lvm")
	if h.identity().UID != 0 || program == "" {
		return
	}
	// The first column names the entry; the others become the given keys.
	report := func(command, columns string, keys ...string) *value.Dict {
		entries := value.NewDict()
		output := h.OutputWithin(h.timeout, program, command, "--noheadings", "--nosuffix", "--units", "g", "--separator", "|", "-o", columns)
		for line := range strings.Lines(output) {
			if cells := strings.Split(strings.TrimSpace(line), "|"); len(cells) > len(keys) {
				entry := value.NewDict()
				for i, key := range keys {
					entry.Set(key, strings.ReplaceAll(cells[i+1], ",", "."))
				}
				entries.Set(cells[0], entry)
			}
		}
		return entries
	}
	facts.Set("lvm", value.NewDict(
		"lvs", report("lvs", "lv_name,lv_size,vg_name", "size_g", "vg"),
		"vgs", report("vgs", "vg_name,vg_size,vg_free,lv_count,pv_count", "size_g", "free_g", "num_lvs", "num_pvs"),
		"pvs", report("pvs", "pv_name,pv_size,pv_free,vg_name", "size_g", "free_g", "vg")))
}

func fibreChannel(h *host, facts *value.Dict) {
	var names []string
	for _, file := range h.Glob("/sys/class/fc_host/*/port_name") {
		names = append(names, strings.TrimPrefix(h.File(file), "0x"))
	}
	facts.Set("fibre_channel_wwn", names)
}

func iscsi(h *host, facts *value.Dict) {
	facts.Set("iscsi_iqn", strings.TrimPrefix(lineStarting(h.File("/etc/iscsi/initiatorname.iscsi"), "InitiatorName="), "InitiatorName="))
}

func nvme(h *host, facts *value.Dict) {
	facts.Set("hostnqn", lineStarting(h.File("/etc/nvme/hostnqn"), "nqn."))
}

func lineStarting(text, prefix string) string {
	lines := strings.Split(text, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, prefix) }); i >= 0 {
		return strings.TrimSpace(lines[i])
	}
	return ""
}
