package target

import "strings"

// Launcher is the program on the controller that enters a chroot or a container.
type Launcher struct {
	Program string

	// For a chroot.
	Shell       string // starts each process
	NoRootCheck bool   // Program works for any user

	// For a container.
	Args       string // go before "exec", as the operator wrote them
	Dir        string
	Env        Environment
	Privileged bool
}

// Environment is a list of variables that can be compared.
type Environment string

// With adds a variable. Neither part may hold a NUL.
func (e Environment) With(name, text string) Environment {
	return e + Environment(name+"="+text+"\x00")
}

// Entries returns each variable as NAME=text.
func (e Environment) Entries() []string {
	return strings.FieldsFunc(string(e), func(r rune) bool { return r == 0 })
}
