package lookup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
	"unicode"

	"github.com/wasible/wasible/sdk/value"
)

func env(_ Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(term string) ([]value.Value, error) {
		name, _, _ := strings.Cut(strings.TrimSpace(term), " ")
		if text, ok := os.LookupEnv(name); ok {
			return []value.Value{text}, nil
		}
		fallback := given.At("default")
		if _, undefined := fallback.(value.Undefined); undefined {
			return nil, value.Undefined{Message: `The "env" lookup, found an undefined variable: ` + name}
		} else if fallback == nil {
			fallback = ""
		}
		return []value.Value{fallback}, nil
	})
}

func pipe(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	var out []value.Value
	for _, term := range terms {
		text, err := runShell(c, "pipe", value.Str(term))
		if err != nil {
			return nil, err
		}
		out = append(out, strings.TrimRightFunc(text, unicode.IsSpace))
	}
	return out, nil
}

func lines(c Context, terms []value.Value, _ *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(command string) ([]value.Value, error) {
		text, err := runShell(c, "lines", command)
		return value.Strings(splitLines(text)).Items, err
	})
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(lineEnds.Replace(text), "\n"), "\n")
}

func runShell(c Context, lookup, command string) (string, error) {
	cmd := exec.CommandContext(c.Context(), "/bin/sh", "-c", command)
	stderr := c.Stderr()
	defer stderr.Close()
	// A daemon that the command leaves behind may keep standard error open.
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = c.SearchPath().Base, stderr, 200*time.Millisecond
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", fmt.Errorf("lookup_plugin.%s(%s): %w", lookup, command, err)
	}
	// Killing the shell is not enough: its children may hold the pipe open.
	defer context.AfterFunc(c.Context(), func() { _ = stdout.Close() })()
	out, readErr := readBounded(stdout)
	if readErr != nil {
		_ = stdout.Close()
		_ = cmd.Process.Kill()
	}
	if err = cmd.Wait(); errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && readErr == nil {
		return "", fmt.Errorf("lookup_plugin.%s(%s) returned %d", lookup, command, exit.ExitCode())
	}
	if err = cmp.Or(c.Context().Err(), readErr, err); err != nil {
		return "", fmt.Errorf("lookup_plugin.%s(%s): %w", lookup, command, err)
	}
	return out, nil
}

// maxText bounds what a command or a server can make the controller hold.
const maxText = 256 << 20

func readBounded(r io.Reader) (string, error) {
	var text strings.Builder
	n, err := io.Copy(&text, io.LimitReader(r, maxText+1))
	if n > maxText {
		return "", fmt.Errorf("the output is larger than %d MiB", maxText>>20)
	}
	return text.String(), err
}
