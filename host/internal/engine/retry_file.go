package engine

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
)

// writeRetryFile lists the hosts that failed or were unreachable, for --limit.
func (e *Engine) writeRetryFile(playbook string) {
	lost := e.lost(slices.Sorted(maps.Keys(e.hosts)))
	if lost == nil {
		return
	}
	dir := cmp.Or(e.options.RetryFolder, filepath.Dir(config.AbsPath(playbook)))
	path := filepath.Join(dir, strings.TrimSuffix(filepath.Base(playbook), filepath.Ext(playbook))+".retry")
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(lost, "\n")+"\n"), 0o666)
	}
	if err != nil {
		e.warn("Could not create retry file: " + err.Error())
		return
	}
	e.emit(event.Notice{Message: "\tto retry, use: --limit @" + path + "\n\n"})
}
