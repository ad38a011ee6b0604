package facts

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

const netClass = "/sys/class/net/"

// netLayout lists what sysfs has, for all interfaces together.
type netLayout struct{ interfaces, devices, bridges, ports, bonds, bonded []string }

func sysfsLayout(h *host) netLayout {
	layout := netLayout{
		devices: h.Glob(netClass + "*/device"), bridges: h.Glob(netClass + "*/bridge"), ports: h.Glob(netClass + "*/brif/*"),
		bonds: h.Glob(netClass + "*/bonding"), bonded: h.Glob(netClass + "*/bonding_slave"),
	}
	for _, file := range h.Glob(netClass + "*/mtu") {
		layout.interfaces = append(layout.interfaces, path.Dir(file))
	}
	return layout
}

var linkTypes = map[string]string{"1": "ether", "32": "infiniband", "512": "ppp", "772": "loopback", "65534": "tunnel"}

func describeInterface(h *host, dir string, layout netLayout) *value.Dict {
	name := path.Base(dir)
	nic := value.NewDict("device", name)
	if address := h.File(dir + "/address"); address != "00:00:00:00:00:00" {
		setIf(nic, "macaddress", address)
	}
	flags, _ := strconv.ParseInt(h.File(dir+"/flags"), 0, 64)
	const promiscuous = 0x100
	nic.Update(value.NewDict("mtu", number(h.File(dir+"/mtu")), "active", h.File(dir+"/operstate") != "down",
		"type", cmp.Or(linkTypes[h.File(dir+"/type")], "unknown"), "promisc", flags&promiscuous != 0))
	if speed := h.File(dir + "/speed"); speed != "" {
		nic.Set("speed", number(speed))
	}
	if slices.Contains(layout.devices, dir+"/device") {
		nic.Set("pciid", path.Base(h.Link(dir+"/device")))
		if module := h.Link(dir + "/device/driver/module"); module != "" {
			nic.Set("module", path.Base(module))
		}
	}
	if slices.Contains(layout.bridges, dir+"/bridge") {
		nic.Update(value.NewDict("type", "bridge", "interfaces", baseNames(below(layout.ports, dir)),
			"id", h.File(dir+"/bridge/bridge_id"), "stp", h.File(dir+"/bridge/stp_state") == "1"))
	}
	if slices.Contains(layout.bonds, dir+"/bonding") {
		describeBond(h, dir+"/bonding/", nic)
	}
	if slices.Contains(layout.bonded, dir+"/bonding_slave") {
		nic.Set("perm_macaddress", h.File(dir+"/bonding_slave/perm_hwaddr"))
	}
	if h.wants(name) {
		addOffloads(nic, h.Tool("ethtool", "-k", name), h.Tool("ethtool", "-T", name))
	}
	return nic
}

func describeBond(h *host, dir string, nic *value.Dict) {
	nic.Update(value.NewDict("type", "bonding", "slaves", strings.Fields(h.File(dir+"slaves"))))
	for _, key := range []string{"mode", "miimon", "lacp_rate"} {
		nic.Set(key, field(h.File(dir+key), 0))
	}
	primary, allActive := h.File(dir+"primary"), h.File(dir+"all_slaves_active")
	if primary != "" {
		nic.Update(value.NewDict("primary", primary, "all_slaves_active", allActive == "1"))
	}
}

// addOffloads reads the output of ethtool -k and ethtool -T.
func addOffloads(nic *value.Dict, features, stamping string) {
	if features != "" {
		states := value.NewDict()
		for name, state := range labelled(features) {
			setIf(states, strings.ReplaceAll(name, "-", "_"), state)
		}
		nic.Set("features", states)
	}
	if stamping == "" {
		return
	}
	constants := func(prefix string) (names []string) {
		for _, rest := range strings.Split(stamping, prefix)[1:] {
			names = append(names, strings.ToLower(strings.TrimRight(field(rest, 0), ")")))
		}
		return names
	}
	nic.Update(value.NewDict("timestamping", constants("SOF_TIMESTAMPING_"), "hw_timestamp_filters", constants("HWTSTAMP_FILTER_")))
	for label, text := range labelled(stamping) {
		if index, err := strconv.Atoi(text); err == nil && label == "PTP Hardware Clock" {
			nic.Set("phc_index", index)
		}
	}
}
