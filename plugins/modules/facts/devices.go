package facts

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var linkKinds = []string{"ids", "uuids", "labels", "masters"}

// deviceLinks maps each kind of link to the other names that each device has.
type deviceLinks map[string]map[string][]string

func (h *host) namesUnder(dir string) map[string][]string {
	names := map[string][]string{}
	for _, link := range h.Glob(dir + "/*") {
		device := path.Base(h.Link(link))
		names[device] = append(names[device], path.Base(link))
	}
	return names
}

func (links deviceLinks) of(device string) *value.Dict {
	all := value.NewDict()
	for _, kind := range linkKinds {
		all.Set(kind, links[kind][device])
	}
	return all
}

func devices(h *host, facts *value.Dict) {
	links := deviceLinks{"ids": h.namesUnder("/dev/disk/by-id"), "uuids": h.namesUnder("/dev/disk/by-uuid"),
		"labels": h.namesUnder("/dev/disk/by-label"), "masters": {}}
	for _, slave := range h.Glob("/sys/block/*/slaves/*") {
		name := path.Base(slave)
		links["masters"][name] = append(links["masters"][name], strings.Split(slave, "/")[3])
	}
	byKind := value.NewDict()
	for _, kind := range linkKinds {
		byDevice := value.NewDict()
		for _, device := range slices.Sorted(maps.Keys(links[kind])) {
			byDevice.Set(device, links[kind][device])
		}
		byKind.Set(kind, byDevice)
	}
	// Asked for now, so that the answers come with the list of disks.
	h.holders("")
	starts, pci := h.Glob("/sys/block/*/*/start"), h.Tool("lspci", "-D")
	disks := value.NewDict()
	for _, dir := range h.Glob("/sys/block/*") {
		disk := describeDisk(h, dir, links)
		disk.Set("host", controller(h, dir, pci))
		partitions := value.NewDict()
		for _, start := range below(starts, dir) {
			partitions.Set(path.Base(path.Dir(start)), describePartition(h, path.Dir(start), links))
		}
		disk.Set("partitions", partitions)
		disks.Set(path.Base(dir), disk)
	}
	facts.Update(value.NewDict("device_links", byKind, "devices", disks))
}

func describeDisk(h *host, dir string, links deviceLinks) *value.Dict {
	name := path.Base(dir)
	disk := value.NewDict("virtual", 1, "links", links.of(name))
	for _, key := range []string{"vendor", "model", "sas_address", "sas_device_handle"} {
		disk.Set(key, orNone(h.File(dir+"/device/"+key)))
	}
	setIf(disk, "serial", h.File(dir+"/device/serial"))
	for _, id := range links["ids"][name] {
		if wwn, found := strings.CutPrefix(id, "wwn-"); found {
			disk.Set("wwn", wwn)
		}
	}
	_, scheduler, _ := strings.Cut(h.File(dir+"/queue/scheduler"), "[")
	scheduler, _, _ = strings.Cut(scheduler, "]")
	sectors := h.File(dir + "/size")
	disk.Update(value.NewDict("removable", orNone(h.File(dir+"/removable")),
		"support_discard", orNone(h.File(dir+"/queue/discard_granularity")), "rotational", orNone(h.File(dir+"/queue/rotational")),
		"scheduler_mode", scheduler, "sectors", sectors, "sectorsize", cmp.Or(h.File(dir+"/queue/logical_block_size"), "512"),
		"size", humanSize(number(sectors)), "holders", h.holders(dir)))
	return disk
}

func describePartition(h *host, dir string, links deviceLinks) *value.Dict {
	name, sectors := path.Base(dir), h.File(dir+"/size")
	var uuid value.Value
	if uuids := links["uuids"][name]; len(uuids) > 0 {
		uuid = uuids[0]
	}
	return value.NewDict("links", links.of(name), "start", h.File(dir+"/start"), "sectors", sectors, "sectorsize", 512,
		"size", humanSize(number(sectors)), "uuid", uuid, "holders", h.holders(dir))
}

// holders names what is built on a disk or partition; a mapped device goes by its own name.
func (h *host) holders(dir string) []string {
	all := slices.Concat(h.Glob("/sys/block/*/holders/*"), h.Glob("/sys/block/*/*/holders/*"))
	names := baseNames(below(all, dir+"/holders"))
	for i, name := range names {
		if strings.HasPrefix(name, "dm-") {
			names[i] = cmp.Or(h.File("/sys/block/"+name+"/dm/name"), name)
		}
	}
	return names
}

// controller is lspci's description of the last PCI device on the way to a disk.
func controller(h *host, dir, pci string) string {
	if h.Which("lspci") == "" {
		return ""
	}
	for _, step := range slices.Backward(strings.Split(h.Link(dir), "/")) {
		if isPCI, _ := path.Match("????:??:??.?", step); isPCI {
			return strings.TrimPrefix(lineStarting(pci, step+" "), step+" ")
		}
	}
	return ""
}

func humanSize(sectors int64) string {
	size, units := float64(sectors)*512, []string{"Bytes", "KB", "MB", "GB", "TB", "PB", "EB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return strconv.FormatFloat(size, 'f', 2, 64) + " " + units[0]
}
