// Package ip holds the filters and tests of ansible.utils for IP and hardware addresses.
package ip

// Register adds the package's filters and tests to the plugin.
func Register() {
	registerQueries()
	registerArithmetic()
	registerHardware()
	registerTests()
}
