// Package audit writes the audit log: one JSON line for each operation that a
// plugin asks for, and for each module that runs outside the sandbox.
package audit

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/report"
)

const version = 1

// Line never holds content, input, environment, headers or results. Its writer removes the secrets.
type Line struct {
	Version    int      `json:"version"`
	Time       string   `json:"time"`
	Host       string   `json:"host,omitempty"`
	Delegate   string   `json:"delegate,omitempty"`
	Plugin     string   `json:"plugin"`
	Kind       string   `json:"kind"`
	Name       string   `json:"name"`
	Op         string   `json:"op"`
	Controller bool     `json:"controller,omitempty"`
	Subject    []string `json:"subject,omitempty"`
	// Also has what the operation runs, makes or reads besides its subject, by the field that asks for it.
	Also map[string][]string `json:"also,omitempty"`
	// For is the outside plugin that handed the task over.
	For     string `json:"for,omitempty"`
	Check   bool   `json:"check,omitempty"`
	Allowed bool   `json:"allowed"`
	Error   string `json:"error,omitempty"` // the code alone
}

// Log is safe for concurrent use. A nil Log writes nothing.
type Log struct {
	mu  sync.Mutex
	out io.Writer
}

// New returns a log that writes to out, or nil if out is nil.
func New(out io.Writer) *Log {
	if out == nil {
		return nil
	}
	return &Log{out: out}
}

// Write adds a line, with its version and the time.
func (l *Log) Write(line Line) error {
	if l == nil {
		return nil
	}
	line.Version, line.Time = version, time.Now().UTC().Format(time.RFC3339Nano)
	text, _ := json.Marshal(line) // text and numbers always have a form
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, err := io.WriteString(l.out, report.Harmless(string(text))+"\n"); err != nil {
		return fmt.Errorf("cannot write the audit log: %w", err)
	}
	return nil
}
