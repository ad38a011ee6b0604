// Command wasible runs Ansible playbooks.
package main

import (
	"os"
	"runtime"

	"github.com/wasible/wasible/host/internal/cli"
)

func main() {
	// The collector runs whenever the heap doubles, which is all the time while the heap
	// is small. The ballast is never touched, so it takes no memory.
	ballast := make([]byte, 32<<20)
	status := cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr)
	runtime.KeepAlive(ballast)
	os.Exit(status)
}
