package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/wasible/wasible/internal/diag"
)

// askPassword reads a line from the terminal without showing it, or from standard input if there is no terminal.
func (a *app) askPassword(prompt string) (string, error) {
	release := a.takeScreen()
	defer release()
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil || a.stdin != os.Stdin {
		fmt.Fprint(a.stderr, prompt)
		defer fmt.Fprintln(a.stderr)
		return a.readLine()
	}
	defer tty.Close()
	fd := int(tty.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	fmt.Fprint(tty, prompt)
	defer fmt.Fprintln(tty)

	password, err := a.untilInterrupt(func() (string, error) {
		typed, err := term.ReadPassword(fd)
		return string(typed), err
	})
	if err != nil { // an interrupt must not leave the terminal without echo
		err = errors.Join(err, term.Restore(fd, state))
	}
	return password, err
}

// untilInterrupt waits for an answer, or for Ctrl-C, which a read of a terminal does not notice.
func (a *app) untilInterrupt(read func() (string, error)) (string, error) {
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(interrupted)
	var answer string
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return answer, err
	case <-a.runEnded: // the signal came before the question
		return "", diag.ErrInterrupted
	case <-interrupted:
		if a.runEnded != nil { // the run gets the same signal, and must not take this for a task's failure
			<-a.runEnded
		}
		return "", diag.ErrInterrupted
	}
}

// readLine reads standard input a byte at a time, to leave the rest for whoever reads next.
func (a *app) readLine() (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		_, err := io.ReadFull(a.stdin, next)
		if err != nil && len(line) == 0 {
			return "", fmt.Errorf("no answer to the prompt: %w", err)
		}
		if err != nil || next[0] == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
	}
}
