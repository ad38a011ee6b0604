package sshconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

const (
	systemFolder = "/etc/ssh"
	maxIncludes  = 16
)

// source is a file, and the terms on which it is read.
type source struct {
	path    string
	folder  string // of relative Include paths
	depth   int
	private bool // others must not be able to write to it
	skipped bool // it is included for other hosts, and is only checked
}

func (h *reading) readFiles(ctx context.Context) error {
	if isNone(h.file) {
		return nil
	}
	if h.file != "" {
		path, err := expandTilde(h.file, h.resolver.Home)
		if err != nil {
			return err
		}
		return h.readFile(ctx, source{path: path, folder: "~/.ssh"})
	}
	for _, s := range []source{
		{path: filepath.Join(h.resolver.Home, ".ssh/config"), folder: "~/.ssh", private: true},
		{path: systemFolder + "/ssh_config", folder: systemFolder},
	} {
		if err := h.readFile(ctx, s); err != nil && !cannotOpen(err, fs.ErrNotExist, fs.ErrPermission, syscall.ENOTDIR) {
			return err
		}
	}
	return nil
}

// cannotOpen reports whether the file itself failed for one of these causes, rather than one of its lines.
func cannotOpen(err error, causes ...error) bool {
	_, inLine := errors.AsType[*lineError](err)
	return !inLine && slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

type lineError struct {
	path   string
	number int
	err    error
}

func (e *lineError) Error() string { return fmt.Sprintf("%s:%d: %v", e.path, e.number, e.err) }
func (e *lineError) Unwrap() error { return e.err }

func (h *reading) readFile(ctx context.Context, s source) error {
	info, err := os.Stat(s.path)
	if err != nil || info.IsDir() {
		return err
	}
	if s.private && othersMayWrite(info) {
		return fmt.Errorf("bad owner or permissions on %s: others may write to it", s.path)
	}
	if check := h.resolver.CheckTrusted; check != nil {
		if err := check(s.path); err != nil {
			return err
		}
	}
	lines, err := h.resolver.files.Load(s.path, parseFile)
	if err != nil {
		return err
	}
	applies := true
	for _, l := range lines {
		active := applies && !s.skipped
		switch err = l.err; {
		case err != nil:
		case l.key == "host":
			applies, err = h.matchHost(l.words)
		case l.key == "match":
			applies, err = h.match(ctx, l.words)
		case l.key == "include":
			err = h.include(ctx, l.words, source{folder: s.folder, depth: s.depth + 1, private: true, skipped: !active})
		default:
			err = h.checkKnown(l)
			if err == nil && active {
				err = h.set(l)
			}
		}
		if err != nil {
			return &lineError{s.path, l.number, err}
		}
	}
	return nil
}

// othersMayWrite allows the user's own group, as Debian's ssh does.
func othersMayWrite(info fs.FileInfo) bool {
	stat, _ := info.Sys().(*syscall.Stat_t)
	return stat.Uid != 0 && int(stat.Uid) != os.Getuid() ||
		info.Mode()&0o002 != 0 || info.Mode()&0o020 != 0 && int(stat.Gid) != os.Getgid()
}

func (h *reading) include(ctx context.Context, patterns []string, s source) error {
	if s.depth > maxIncludes {
		return errors.New("too many nested Include lines")
	}
	for _, pattern := range patterns {
		pattern, err := h.includePattern(pattern, s.folder)
		if err != nil {
			return err
		}
		for _, path := range glob(pattern) {
			s.path = path
			if err := h.readFile(ctx, s); err != nil && !cannotOpen(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// includePattern makes a pattern absolute. It is empty if it names a variable that is not set.
func (h *reading) includePattern(pattern, folder string) (string, error) {
	if pattern == "" {
		return "", fmt.Errorf("Include %w", errNoValue)
	}
	if hasTokens(pattern) && h.resolver.since(9, 9) {
		t, err := h.tokens()
		if err == nil {
			pattern, err = t.expandWithEnv(pattern)
		}
		if _, unset := errors.AsType[unsetError](err); unset {
			return "", nil
		} else if err != nil {
			return "", err
		}
	}
	if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "~") {
		pattern = folder + "/" + pattern
	}
	// Here alone, ssh takes ~ for $HOME.
	return expandTilde(pattern, cmp.Or(os.Getenv("HOME"), h.resolver.Home))
}

// glob is the C library's: [!a] negates, and a wildcard does not match a leading dot.
func glob(pattern string) []string {
	if pattern == "" {
		return nil
	}
	pattern = strings.NewReplacer("[!", "[^", "[^", `[\^`).Replace(filepath.Clean(pattern))
	paths, _ := filepath.Glob(pattern) // a malformed pattern matches nothing
	parts := strings.Split(pattern, "/")
	paths = slices.DeleteFunc(paths, func(path string) bool {
		for i, name := range strings.Split(path, "/") {
			if strings.HasPrefix(name, ".") && !strings.HasPrefix(parts[i], ".") {
				return true
			}
		}
		return false
	})
	slices.Sort(paths)
	return paths
}
