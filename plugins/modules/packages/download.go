package packages

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func isURL(text string) bool {
	return strings.Contains(text, "://") && !strings.Contains(strings.TrimSpace(text), "\n")
}

// tempPath names a file in a folder on the target that goes when the task ends.
func tempPath(t *plugin.Task, name string) (string, error) {
	dir, err := t.One(protocol.Op{Op: protocol.OpTemp, Name: "packages"})
	return dir.Path + "/" + name, err
}

// downloadFile has the target fetch a URL, and returns where the file is.
func downloadFile(t *plugin.Task, address, name string) (string, error) {
	if path := webclient.LocalFile(address); path != "" {
		return path, nil
	}
	path, err := tempPath(t, name)
	if err == nil {
		_, err = get(t, address, path)
	}
	return path, err
}

// download has the target fetch something small, such as a key.
func download(t *plugin.Task, address string) ([]byte, error) {
	return get(t, address, "")
}

func get(t *plugin.Task, address, saveAs string) ([]byte, error) {
	body, err := webclient.Fetch(t, address, saveAs)
	if err != nil {
		return nil, errors.New("Failed to download " + webclient.Shown(address) + ": " + err.Error())
	}
	return body, nil
}
