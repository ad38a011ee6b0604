// Package edit holds the modules that change part of a text file.
package edit

import "github.com/wasible/wasible/sdk/go/plugin"

// Register makes the family's modules callable.
func Register() {
	plugin.Module("lineinfile", lineinfile)
	plugin.Module("blockinfile", blockinfile)
	plugin.Module("replace", replace)
	plugin.Module("ini_file", iniFile)
}
