package report

import (
	"net/url"
	"os"
	"path/filepath"

	"github.com/wasible/wasible/host/internal/event"
)

// Tree passes events on, and also writes each host's last result to a file in dir.
func Tree(dir string, next event.Sink) event.Sink { return treeWriter{dir, next} }

type treeWriter struct {
	dir  string
	next event.Sink
}

func (t treeWriter) Emit(e event.Event) {
	t.next.Emit(e)
	r, ok := e.(event.Result)
	if !ok || r.Item || r.Status == event.Skipped {
		return
	}
	err := os.MkdirAll(t.dir, 0o777)
	if err == nil {
		text := new(printer).dump(r.Data, r.Task.Action, false)
		err = os.WriteFile(filepath.Join(t.dir, url.PathEscape(r.Host)), []byte(text), 0o666)
	}
	if err != nil {
		t.next.Emit(event.Warning{Message: "Unable to write " + r.Host + "'s result: " + err.Error()})
	}
}
