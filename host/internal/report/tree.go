package report

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/wasible/wasible/host/internal/event"
)

// Tree writes each host's last result to a file in a folder.
type Tree struct {
	dir string
	err error
}

// NewTree makes the folder.
func NewTree(dir string) (*Tree, error) { return &Tree{dir: dir}, os.MkdirAll(dir, 0o777) }

// Show implements event.Format.
func (t *Tree) Show(e event.Event, _ time.Time) {
	if r, ok := e.(event.Result); ok && !r.Item && r.Status != event.Skipped {
		text := toJSON(abridged(r.Data, r.Task.Action, 0), false)
		t.err = cmp.Or(t.err, os.WriteFile(filepath.Join(t.dir, url.PathEscape(r.Host)), []byte(text), 0o666))
	}
}

// Close returns the first write that failed.
func (t *Tree) Close() error { return t.err }
