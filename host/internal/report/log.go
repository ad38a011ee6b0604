package report

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"time"
)

// Log is the file that log_path names. A nil Log keeps nothing.
type Log struct {
	file *os.File
	user string
}

// OpenLog opens a log for appending. A new one is private, as results may hold secrets.
func OpenLog(path string) (*Log, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	log := &Log{file, "uid=" + strconv.Itoa(os.Getuid())}
	if account, err := user.Current(); err == nil {
		log.user = account.Username
	}
	return log, nil
}

// Print adds an entry in Ansible's format. A full disk must not stop a run, so errors are dropped.
func (l *Log) Print(text string) {
	if l != nil {
		_, _ = fmt.Fprintf(l.file, "%s p=%d u=%s n=ansible | %s\n", time.Now().Format("2006-01-02 15:04:05,000"), os.Getpid(), l.user, text)
	}
}

// Close closes the file.
func (l *Log) Close() {
	if l != nil {
		_ = l.file.Close() // each entry was written unbuffered
	}
}
