// Command wasible runs Ansible playbooks.
package main

import (
	"os"

	"github.com/wasible/wasible/host/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args, os.Stdin, os.Stdout, os.Stderr)) }
