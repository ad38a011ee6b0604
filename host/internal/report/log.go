package report

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// Log is the file that log_path names. It is safe for concurrent use.
type Log struct {
	file   *os.File
	user   string
	failed atomic.Pointer[error]
}

// OpenLog opens a log for appending. A new one is private, as results may hold secrets.
func OpenLog(path string) (*Log, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	log := &Log{file: file, user: "uid=" + strconv.Itoa(os.Getuid())}
	if account, err := user.Current(); err == nil {
		log.user = account.Username
	}
	return log, nil
}

// Write adds one entry in Ansible's format.
func (l *Log) Write(entry []byte) (int, error) {
	text := strings.Trim(string(entry), "\n")
	_, err := fmt.Fprintf(l.file, "%s p=%d u=%s n=ansible | %s\n", time.Now().Format("2006-01-02 15:04:05,000"), os.Getpid(), l.user, text)
	if err != nil {
		l.failed.CompareAndSwap(nil, &err)
		return 0, err
	}
	return len(entry), nil
}

// Close closes the file. A full disk must not stop a run, so only now is a failed write reported.
func (l *Log) Close() error {
	err := l.file.Close()
	if failed := l.failed.Load(); failed != nil {
		return *failed
	}
	return err
}
