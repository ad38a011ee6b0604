package facts

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

type collector struct {
	name    string
	collect func(h *host, facts *value.Dict)
	minimal bool
	aliases string // other words of gather_subset that select it
	needs   string // collectors that come with it
}

// collectors are in the order of their facts; of two with one name, the later stands.
var collectors = []collector{
	{name: "platform", collect: platform, minimal: true, aliases: "system kernel kernel_version machine python_version architecture machine_id"},
	{name: "distribution", collect: distribution, minimal: true, aliases: "distribution_version distribution_release distribution_major_version os_family"},
	{name: "lsb", collect: lsb, minimal: true},
	{name: "selinux", collect: selinux, minimal: true},
	{name: "apparmor", collect: apparmor, minimal: true},
	{name: "chroot", collect: chroot, aliases: "is_chroot"},
	{name: "fips", collect: fips, minimal: true},
	{name: "python", collect: python, minimal: true},
	{name: "caps", collect: capabilities, minimal: true, aliases: "system_capabilities system_capabilities_enforced"},
	{name: "pkg_mgr", collect: packageManager, minimal: true, needs: "distribution"},
	{name: "service_mgr", collect: serviceManager, minimal: true, needs: "platform distribution"},
	{name: "systemd", collect: systemdVersion},
	{name: "cmdline", collect: kernelArguments, minimal: true},
	{name: "date_time", collect: dateTime, minimal: true},
	{name: "env", collect: func(h *host, facts *value.Dict) { facts.Set("env", h.environment()) }, minimal: true},
	{name: "loadavg", collect: loadAverage},
	{name: "ssh_pub_keys", collect: hostKeys, minimal: true,
		aliases: "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_rsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public"},
	{name: "user", collect: user, minimal: true,
		aliases: "user_id user_uid user_gid user_gecos user_dir user_shell real_user_id effective_user_id effective_group_ids"},
	{name: "hardware", collect: hardware, aliases: "processor processor_cores processor_count mounts devices", needs: "platform"},
	{name: "dns", collect: dns, minimal: true},
	{name: "fibre_channel_wwn", collect: fibreChannel},
	{name: "network", collect: network, aliases: "interfaces default_ipv4 default_ipv6 all_ipv4_addresses all_ipv6_addresses", needs: "platform distribution"},
	{name: "iscsi", collect: iscsi},
	{name: "nvme", collect: nvme},
	{name: "virtual", collect: virtualization, aliases: "virtualization_type virtualization_role virtualization_tech_guest virtualization_tech_host"},
	{name: "local", collect: localFacts, minimal: true},
	{name: "facter", collect: facter},
	{name: "ohai", collect: ohai},
}

func (c collector) prefix() string {
	if c.name == "facter" || c.name == "ohai" {
		return c.name + "_"
	}
	return "ansible_"
}

func (c collector) words() []string { return append(strings.Fields(c.aliases), c.name) }

// chooseCollectors reads gather_subset. A word that is named beats any negation,
// and "min" counts as given unless "!min" is.
func chooseCollectors(subset []string) ([]collector, error) {
	groups := map[string][]string{}
	valid := map[string]bool{}
	for _, c := range collectors {
		groups[c.name] = c.words()
		groups["all"] = append(groups["all"], c.words()...)
		if c.minimal {
			groups["min"] = append(groups["min"], c.name)
		}
		for _, word := range c.words() {
			valid[word] = true
		}
	}
	if len(subset) == 0 {
		subset = []string{"all"}
	}
	added, named, excluded := slices.Clone(groups["min"]), []string{}, []string{}
	for _, word := range subset {
		switch name, negated := strings.CutPrefix(word, "!"); {
		case word == "!all":
			excluded = append(excluded, slices.DeleteFunc(slices.Clone(groups["all"]), func(w string) bool { return slices.Contains(groups["min"], w) })...)
		case negated:
			excluded = append(append(excluded, name), groups[name]...)
		case word == "all" || word == "min":
			added = append(added, groups[word]...)
		case valid[word]:
			named = append(named, word)
		default:
			return nil, errors.New("Bad subset '" + word + "' given to Ansible. gather_subset options allowed: all, " +
				strings.Join(slices.Sorted(maps.Keys(valid)), ", "))
		}
	}
	wanted := append(slices.DeleteFunc(added, func(w string) bool { return slices.Contains(excluded, w) }), named...)
	isUnwanted := func(c collector) bool {
		return !slices.ContainsFunc(c.words(), func(w string) bool { return slices.Contains(wanted, w) })
	}
	for _, c := range collectors {
		if !isUnwanted(c) {
			wanted = append(wanted, strings.Fields(c.needs)...)
		}
	}
	return slices.DeleteFunc(slices.Clone(collectors), isUnwanted), nil
}
