// Package access holds the modules that say who may reach a file or a host.
package access

import "github.com/wasible/wasible/sdk/go/plugin"

// Register makes the family's modules callable.
func Register() {
	plugin.Module("acl", acl)
	plugin.Module("authorized_key", authorizedKey)
	plugin.Module("known_hosts", knownHosts)
}

// addLine appends a line, first ending the last one if it is open.
func addLine(text, line string) string {
	if text != "" && text[len(text)-1] != '\n' {
		text += "\n"
	}
	return text + line + "\n"
}
