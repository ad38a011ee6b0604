package report

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wasible/wasible/host/internal/event"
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

// Entry returns text as an entry of the log, in Ansible's format.
func (l *Log) Entry(text string, at time.Time) []byte {
	const layout = "2006-01-02 15:04:05,000"
	return fmt.Appendf(nil, "%s p=%d u=%s n=ansible | %s\n", at.Format(layout), os.Getpid(), l.user, strings.Trim(text, "\n"))
}

// Format returns a format that prints into the log. Each of its writes is an entry, with the time of the event.
func (l *Log) Format(printingTo func(Stream) event.Format) event.Format {
	f := &logFormat{log: l}
	f.format = printingTo(Stream{Writer: f})
	return f
}

type logFormat struct {
	log    *Log
	format event.Format
	now    time.Time // of the latest event
}

func (f *logFormat) Show(e event.Event, at time.Time) {
	f.now = at
	f.format.Show(e, at)
}

func (f *logFormat) Write(text []byte) (int, error) {
	_, err := f.log.Write(f.log.Entry(string(text), f.now))
	return len(text), err
}

// Write appends what Entry has returned.
func (l *Log) Write(entry []byte) (int, error) {
	_, err := l.file.Write(entry)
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
