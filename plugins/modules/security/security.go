// Package security holds the modules for firewalls, PAM and SELinux.
package security

import (
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
)

// Register adds the family's modules.
func Register() {
	plugin.Module("firewalld", firewalld)
	plugin.Module("iptables", iptables)
	plugin.Module("pam_limits", pamLimits)
	plugin.Module("pamd", pamd)
	plugin.Module("seboolean", seboolean)
	plugin.Module("sefcontext", sefcontext)
	plugin.Module("selinux", selinux)
	plugin.Module("selinux_permissive", selinuxPermissive)
	plugin.Module("seport", seport)
	plugin.Module("ufw", ufw)
}

func appendLine(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + line
}
