// Package access holds the modules that say who may reach a file or a host.
package access

import "github.com/wasible/wasible/sdk/go/plugin"

// Register makes the family's modules callable.
func Register() {
	plugin.Module("acl", acl)
	plugin.Module("authorized_key", authorizedKey)
	plugin.Module("known_hosts", knownHosts)
}

// returnOptions puts options in the result, with null for those that are unset.
func returnOptions(t *plugin.Task, names ...string) {
	for _, name := range names {
		t.Set(name, t.Options.At(name))
	}
}

// addLine appends a line, first ending the last one if it is open.
func addLine(text, line string) string {
	if text != "" && text[len(text)-1] != '\n' {
		text += "\n"
	}
	return text + line + "\n"
}
