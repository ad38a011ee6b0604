package commands

import (
	"bytes"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Ansible runs script on a terminal over SSH, and playbooks read its output accordingly:
// stderr is part of stdout, and lines end in CRLF.

// terminalCommand runs line in a shell, with one stream if the task would have a terminal.
func terminalCommand(t *plugin.Task, shell []string, line string) protocol.Op {
	argv := append(shell, "-c", line)
	if t.Terminal {
		argv = append([]string{defaultShell, "-c", `exec "$@" 2>&1`, defaultShell}, argv...)
	}
	return program.Verbatim(argv...)
}

func reportTerminal(t *plugin.Task, done protocol.Result) error {
	if t.Terminal {
		done.Stdout = bytes.ReplaceAll(done.Stdout, []byte("\n"), []byte("\r\n"))
	}
	return report(t, done)
}
