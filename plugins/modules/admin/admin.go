// Package admin holds the modules for a system's routine upkeep.
package admin

import (
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// Register adds the family's modules.
func Register() {
	plugin.Module("alternatives", alternatives)
	plugin.Module("cron", cron)
	plugin.Module("debconf", debconf)
	plugin.Module("expect", expect)
	plugin.Module("locale_gen", localeGen)
	plugin.Module("make", runMake)
	plugin.Module("modprobe", modprobe)
	plugin.Module("reboot", reboot)
	plugin.Module("subversion", subversion)
	plugin.Module("timezone", timezone)
	plugin.Module("wait_for_connection", waitForConnection)
}

func splitLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func sleep(t *plugin.Task, seconds float64) error {
	if seconds <= 0 {
		return nil
	}
	_, err := t.One(protocol.Op{Op: protocol.OpSleep, Timeout: seconds})
	return err
}

// editFile changes a file's text, or in check mode predicts it, and marks the task if that changes anything.
func editFile(t *plugin.Task, file string, change func(old string) string) error {
	_, err := fileattr.New(t).Edit(fileattr.Edit{Path: file, Parents: true,
		Change: func(old string, _ bool) (string, error) { return change(old), nil }})
	return err
}

func appendLine(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + line + "\n"
}
