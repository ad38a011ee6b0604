package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
)

// writeRetryFile lists the hosts that failed or were unreachable, for --limit.
func (e *Engine) writeRetryFile(playbook string) {
	var lines []string
	for _, entry := range e.hosts.Range {
		if h, _ := entry.(*host); h.failed || h.unreachable {
			lines = append(lines, h.name+"\n")
		}
	}
	if lines == nil {
		return
	}
	slices.Sort(lines)
	dir := cmp.Or(e.config.String("RETRY_FILES_SAVE_PATH"), filepath.Dir(config.AbsPath(playbook)))
	path := filepath.Join(dir, strings.TrimSuffix(filepath.Base(playbook), filepath.Ext(playbook))+".retry")
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(lines, "")), 0o666)
	}
	if err != nil {
		e.warn("Could not create retry file: " + err.Error())
		return
	}
	e.emit(event.Notice{Message: "\tto retry, use: --limit @" + path + "\n\n"})
}
