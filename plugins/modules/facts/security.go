package facts

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/plugins/internal/hostinfo"
	"github.com/wasible/wasible/sdk/value"
)

func selinux(h *host, facts *value.Dict) {
	enforce, policy := h.File("/sys/fs/selinux/enforce"), h.File("/sys/fs/selinux/policyvers")
	config := hostinfo.Assignments(h.File("/etc/selinux/config"))
	inLib, inMultiarch := h.Exists("/usr/lib*/libselinux.so.1"), h.Exists("/lib/*/libselinux.so.1")
	present := inLib || inMultiarch || enforce != ""
	status := value.NewDict("status", "disabled")
	switch {
	case !present:
		status.Set("status", "Missing selinux Python library")
	case enforce != "" && len(config) > 0:
		status = value.NewDict("status", "enabled", "policyvers", number(policy),
			"config_mode", cmp.Or(strings.ToLower(config["SELINUX"]), "unknown"),
			"mode", cmp.Or(map[string]string{"0": "permissive", "1": "enforcing"}[enforce], "unknown"),
			"type", cmp.Or(config["SELINUXTYPE"], "targeted"))
	}
	facts.Update(value.NewDict("selinux", status, "selinux_python_present", present))
}

func apparmor(h *host, facts *value.Dict) {
	status := "disabled"
	if h.Exists("/sys/kernel/security/apparmor") {
		status = "enabled"
	}
	facts.Set("apparmor", value.NewDict("status", status))
}

func fips(h *host, facts *value.Dict) {
	facts.Set("fips", h.File("/proc/sys/crypto/fips_enabled") == "1")
}

func capabilities(h *host, facts *value.Dict) {
	if !h.wants("system_capabilities", "system_capabilities_enforced") {
		return
	}
	facts.Update(value.NewDict("system_capabilities_enforced", "N/A", "system_capabilities", "N/A"))
	for label, text := range labelled(h.Tool("capsh", "--print")) {
		if label != "Current" {
			continue
		}
		enforced, names := "False", []string{}
		if _, list, _ := strings.Cut(text, "="); text != "=ep" {
			list, _, _ = strings.Cut(list, "=")
			enforced, names = "True", strings.Split(strings.TrimSpace(list), ",")
		}
		facts.Update(value.NewDict("system_capabilities_enforced", enforced, "system_capabilities", names))
	}
}

func hostKeys(h *host, facts *value.Dict) {
	for _, algorithm := range []string{"dsa", "rsa", "ecdsa", "ed25519"} {
		file := "/ssh_host_" + algorithm + "_key.pub"
		key := strings.Fields(cmp.Or(h.File("/etc/ssh"+file), h.File("/etc/openssh"+file), h.File("/etc"+file)))
		if len(key) > 1 {
			facts.Set("ssh_host_key_"+algorithm+"_public", key[1])
			facts.Set("ssh_host_key_"+algorithm+"_public_keytype", key[0])
		}
	}
}
