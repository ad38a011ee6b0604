//go:build !linux || !(amd64 || arm64)

package confine

import "os"

// Broker answers a command's calls.
type Broker struct{}

// Start cannot confine anything here.
func Start(Terms, string, []string, *os.ProcAttr) (*os.Process, *Broker, error) {
	return nil, nil, UnableError("that takes Linux on amd64 or arm64")
}

// HasClients reports whether any of the command's processes is left.
func (*Broker) HasClients() bool { return false }

// End stops answering, and returns the first few denials.
func (*Broker) End() []Denial { return nil }
