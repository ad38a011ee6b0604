package facts

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// sign is evidence that the host is a guest of, or runs, some technology.
type sign struct {
	seen       bool
	tech, role string
}

const (
	asGuest = "guest"
	asHost  = "host"
)

// virtualization takes the type and role from the first sign, and lists the technologies of all.
func virtualization(h *host, facts *value.Dict) {
	kind, role := "NA", "NA"
	techs := map[string][]string{}
	add := func(role, tech string) {
		if !slices.Contains(techs[role], tech) {
			techs[role] = append(techs[role], tech)
		}
	}
	containers := containerSigns(h)
	for i, s := range slices.Concat(containers, machineSigns(h), kernelSigns(h)) {
		if !s.seen {
			continue
		}
		if kind == "NA" {
			kind, role = s.tech, s.role
		}
		add(s.role, s.tech)
		if i < len(containers) && s.role == asGuest {
			add(asGuest, "container")
		}
	}
	setVirtualization(facts, kind, role, techs)
}

func setVirtualization(facts *value.Dict, kind, role string, techs map[string][]string) {
	facts.Update(value.NewDict("virtualization_type", kind, "virtualization_role", role,
		"virtualization_tech_guest", techs[asGuest], "virtualization_tech_host", techs[asHost]))
}

func containerSigns(h *host) []sign {
	cgroup, announced := h.File("/proc/1/cgroup"), h.File("/run/systemd/container")
	var marker string
	for variable := range strings.FieldsFuncSeq(h.File("/proc/1/environ"), func(r rune) bool { return r == 0 || r == '\n' }) {
		if name, found := strings.CutPrefix(variable, "container="); found {
			marker = name
		}
	}
	dockerFile, openVZ, openVZHost := h.Exists("/.docker[ei]n[vi]*"), h.Exists("/proc/vz"), h.Exists("/proc/bc")
	openVZ = !h.Exists("/proc/lve") && openVZ
	return []sign{
		{containsAny(cgroup, "/docker/", "/docker-"), "docker", asGuest},
		{containsAny(cgroup, "/lxc/", "/machine.slice/machine-lxc"), "lxc", asGuest},
		{strings.Contains(cgroup, "/system.slice/containerd.service"), "containerd", asGuest},
		{dockerFile, "docker", asGuest},
		{marker == "lxc", "lxc", asGuest},
		{marker == "podman", "podman", asGuest},
		{marker != "", "container", asGuest},
		{openVZ && openVZHost, "openvz", asHost},
		{openVZ && !openVZHost, "openvz", asGuest},
		{announced != "", announced, asGuest},
	}
}

func machineSigns(h *host) []sign {
	xen, controlDomain := h.Exists("/proc/xen"), strings.Contains(h.File("/proc/xen/capabilities"), "control_d")
	product, vendor, family, bios := h.dmi("product_name"), h.dmi("sys_vendor"), h.dmi("product_family"), h.dmi("bios_vendor")
	among := func(text string, names ...string) bool { return slices.Contains(names, text) }
	kvmProduct, redHat := among(product, "KVM", "KVM Server", "Bochs", "AHV"), vendor == "Red Hat"
	return []sign{
		{xen && controlDomain, "xen", asHost},
		{xen && !controlDomain, "xen", asGuest},
		{kvmProduct, "kvm", asGuest},
		{vendor == "oVirt", "oVirt", asGuest},
		{redHat && family == "RHV", "RHV", asGuest},
		{redHat && product == "RHEV Hypervisor", "RHEV", asGuest},
		{strings.HasPrefix(product, "VMware"), "VMware", asGuest},
		{among(product, "OpenStack Compute", "OpenStack Nova"), "openstack", asGuest},
		{bios == "Xen", "xen", asGuest},
		{bios == "innotek GmbH", "virtualbox", asGuest},
		{among(bios, "Amazon EC2", "DigitalOcean", "Hetzner"), "kvm", asGuest},
		{among(vendor, "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix"), "kvm", asGuest},
		{vendor == "KubeVirt", "KubeVirt", asGuest},
		{vendor == "Microsoft Corporation", "VirtualPC", asGuest},
		{vendor == "Parallels Software International Inc.", "parallels", asGuest},
		{vendor == "OpenStack Foundation", "openstack", asGuest},
		{bios == "BHYVE", "bhyve", asGuest},
	}
}

func kernelSigns(h *host) []sign {
	cpu, modules := h.File("/proc/cpuinfo"), "\n"+h.File("/proc/modules")
	kvmDevice := h.Exists("/dev/kvm")
	return []sign{
		{containsAny(cpu, "QEMU Virtual CPU", "Common KVM processor"), "kvm", asGuest},
		{containsAny(cpu, "User Mode Linux", ": UML"), "uml", asGuest},
		{strings.Contains(cpu, "PowerVM Lx86"), "powervm_lx86", asGuest},
		{strings.Contains(cpu, "IBM/S390"), "PR/SM", asGuest},
		{strings.Contains(modules, "\nkvm "), "kvm", asHost},
		{strings.Contains(modules, "\nvboxdrv "), "virtualbox", asHost},
		{strings.Contains(modules, "\nvirtio "), "kvm", asGuest},
		{kvmDevice, "kvm", asHost},
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
