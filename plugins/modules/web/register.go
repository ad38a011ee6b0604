// Package web holds the modules that reach servers from the target.
package web

import "github.com/wasible/wasible/sdk/go/plugin"

// Register makes the family's modules callable.
func Register() {
	plugin.Module("uri", uri)
	plugin.Module("get_url", getURL)
	plugin.Module("wait_for", waitFor)
	plugin.Module("git", git)
}
