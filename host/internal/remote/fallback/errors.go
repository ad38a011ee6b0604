package fallback

import (
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// errnos are the system's complaints, as the utilities print them.
var errnos = []struct {
	text   string
	number int
}{
	{"Permission denied", 13},
	{"Operation not permitted", 1},
	{"No such file or directory", 2},
	{"File exists", 17},
	{"Not a directory", 20},
	{"Is a directory", 21},
	{"No space left on device", 28},
	{"Read-only file system", 30},
	{"Directory not empty", 39},
	{"Too many levels of symbolic links", 40},
	{"Device or resource busy", 16},
	{"Invalid cross-device link", 18},
}

// complaint turns a utility's message about path into an error as Python words it.
func complaint(message, path string) error {
	message = strings.TrimSpace(message)
	for _, shellWords := range []string{"Directory nonexistent", "nonexistent directory", "No such file"} {
		if strings.HasSuffix(message, ": "+shellWords) {
			message = ": No such file or directory"
		}
	}
	if strings.HasSuffix(message, "printf: I/O error") {
		return fmt.Errorf("cannot write '%s': is the disk full?", path)
	}
	for _, e := range errnos {
		if strings.HasSuffix(message, ": "+e.text) {
			return operation.Errno(e.number, e.text, path)
		}
	}
	return errors.New(operation.LastWords(message))
}

// failure is what an operation's end mark and its last words amount to.
func failure(c *operation.Call, status, said string) error {
	switch status {
	case "ok":
		return nil
	case protocol.Conflict:
		return operation.Conflict(c.Path)
	case "powers":
		return fence.HasPowers
	case "scratch":
		return operation.NoScratch()
	}
	subject := c.Path
	switch kind := c.Kind(); {
	case kind == protocol.OpExec:
		subject = c.Detach
	case kind == protocol.OpWrite && strings.HasPrefix(said, "cat: ") && !strings.HasPrefix(said, "cat: write"),
		kind == protocol.OpRename && said == ": No such file or directory\n":
		subject = c.From
	}
	return complaint(said, subject)
}
