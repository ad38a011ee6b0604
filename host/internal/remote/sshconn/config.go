package sshconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wasible/wasible/internal/shlex"
)

const systemFolder = "/etc/ssh"

// host is a destination with all its settings resolved.
type host struct {
	options
	dialer     *Dialer
	alias      string // the name that was asked for
	configFile string // from -F; it also holds for jump hosts
	password   string
	final      bool // in the second pass over the files, which "Match final" asks for
	wantsFinal bool

	passwordSpent bool // a server has refused it
}

func (h *host) name() string {
	return strings.ReplaceAll(cmp.Or(h.get("hostname"), "%h"), "%h", h.alias)
}
func (h *host) port() string    { return cmp.Or(h.get("port"), "22") }
func (h *host) user() string    { return cmp.Or(h.get("user"), h.dialer.localUser) }
func (h *host) address() string { return net.JoinHostPort(h.name(), h.port()) }

// readConfig completes the options from ssh_config files.
func (h *host) readConfig(ctx context.Context) error {
	userFolder := filepath.Join(h.dialer.home, ".ssh")
	files := [][2]string{{filepath.Join(userFolder, "config"), userFolder}, {systemFolder + "/ssh_config", systemFolder}}
	if h.configFile == "none" {
		files = nil
	} else if h.configFile != "" {
		files = [][2]string{{h.expandHome(h.configFile), userFolder}}
	}
	for _, file := range files {
		err := h.readFile(ctx, file[0], file[1], 0)
		if err != nil && (h.configFile != "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	if h.wantsFinal && !h.final {
		h.final = true
		return h.readConfig(ctx)
	}
	if port, err := strconv.Atoi(h.port()); err != nil || port < 1 || port > 65535 {
		return fmt.Errorf("%q is not a port", h.port())
	}
	return nil
}

func (h *host) readFile(ctx context.Context, path, includeFolder string, depth int) error {
	if depth > 16 {
		return errors.New("too many nested Include lines")
	}
	lines, err := h.dialer.texts.load(path, splitLines)
	if err != nil {
		return err
	}
	active := true
	for i, line := range lines {
		keyword, text := splitSetting(line)
		switch key := strings.ToLower(keyword); {
		case key == "" || key[0] == '#':
		case key == "host":
			active = matchList(strings.Join(strings.Fields(strings.ReplaceAll(stripComment(text), `"`, "")), ","), h.alias)
		case key == "match":
			active, err = h.match(ctx, text)
		case !active:
		case key == "include":
			err = h.include(ctx, text, includeFolder, depth)
		default:
			err = h.set(keyword, text)
			if _, unsupported := errors.AsType[unsupportedError](err); unsupported && !slices.Contains(decisive, key) {
				h.dialer.warnOnce(fmt.Sprintf("%s:%d: %v, and is left out", path, i+1, err))
				err = nil
			}
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %v", path, i+1, err) //nolint:errorlint // a nested ErrNotExist must not excuse this file
		}
	}
	return nil
}

func splitLines(data []byte) ([]string, error) {
	return strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n"), nil
}

func (h *host) include(ctx context.Context, text, folder string, depth int) error {
	patterns, err := shlex.Split(stripComment(text))
	if err != nil {
		return err
	}
	for _, pattern := range patterns {
		if pattern = h.expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(folder, pattern)
		}
		paths, err := filepath.Glob(pattern)
		if err != nil {
			return err
		}
		for _, path := range paths {
			if err := h.readFile(ctx, path, folder, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *host) match(ctx context.Context, text string) (bool, error) {
	words, err := shlex.Split(stripComment(text))
	if err != nil {
		return false, err
	}
	subjects := map[string]string{
		"host": h.name(), "originalhost": h.alias, "user": h.user(), "localuser": h.dialer.localUser, "tagged": h.get("tag"),
	}
	all := true
	for len(words) > 0 {
		criterion, negated := strings.CutPrefix(strings.ToLower(words[0]), "!")
		words = words[1:]
		holds := true
		switch subject, known := subjects[criterion]; {
		case criterion == "all":
		case criterion == "final" || criterion == "canonical":
			holds, h.wantsFinal = h.final, h.wantsFinal || criterion == "final"
		case !known && criterion != "exec":
			return false, unsupportedError("Match " + criterion)
		case len(words) == 0:
			return false, fmt.Errorf("the criterion %s needs a value", criterion)
		case known:
			holds, words = matchList(words[0], subject), words[1:]
		default:
			command, err := h.expandCommand(words[0])
			if err != nil {
				return false, err
			}
			holds, words = all && exec.CommandContext(ctx, "/bin/sh", "-c", command).Run() == nil, words[1:]
		}
		all = all && holds != negated
	}
	return all, nil
}

var (
	token      = regexp.MustCompile(`%.|\$\{\w+\}`)
	shellProof = regexp.MustCompile(`^\w[\w.:@%+,/-]*$|^[0-9a-fA-F:]+$`)
)

// expand replaces the tokens of ssh_config(5).
func (h *host) expand(text string) string {
	return token.ReplaceAllStringFunc(text, func(t string) string {
		if t[0] == '$' {
			return os.Getenv(t[2 : len(t)-1])
		}
		return h.expandToken(t)
	})
}

func (h *host) expandToken(t string) string {
	local, _ := os.Hostname()
	short, _, _ := strings.Cut(local, ".")
	return cmp.Or(map[string]string{
		"%%": "%", "%h": h.name(), "%n": h.alias, "%p": h.port(), "%r": h.user(), "%u": h.dialer.localUser,
		"%d": h.dialer.home, "%i": strconv.Itoa(os.Getuid()), "%l": local, "%L": short, "%k": cmp.Or(h.get("hostkeyalias"), h.alias),
	}[t], t)
}

// expandCommand refuses names that a shell would take for more than a word:
// they may come from a dynamic inventory, and the command decides their quoting.
func (h *host) expandCommand(command string) (expanded string, err error) {
	expanded = token.ReplaceAllStringFunc(command, func(t string) string {
		if t[0] == '$' {
			return t
		}
		word := h.expandToken(t)
		if strings.Contains("hnrk", t[1:]) && !shellProof.MatchString(word) {
			err = fmt.Errorf("%q has characters that cannot go into a command", word)
		}
		return word
	})
	return expanded, err
}

func (h *host) expandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return h.dialer.home + path[1:]
	}
	return path
}

// paths returns the files that a setting names, or else the defaults.
func (h *host) paths(key string, defaults ...string) (paths []string) {
	if h.options[key] != nil {
		defaults = h.options[key]
	}
	for _, path := range defaults {
		if path = h.expand(h.expandHome(path)); path != "none" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// fileCache holds parsed files for as long as they stay the same: a play may
// well write a key or a known host and then use it.
type fileCache[T any] struct {
	mu    sync.Mutex
	files map[string]cachedFile[T]
}

type cachedFile[T any] struct {
	info    fs.FileInfo
	content T
}

func (c *fileCache[T]) load(path string, parse func([]byte) (T, error)) (content T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return content, err
	}
	if old, ok := c.files[path]; ok && old.info.Size() == info.Size() && old.info.ModTime().Equal(info.ModTime()) {
		return old.content, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return content, err
	}
	if content, err = parse(data); err != nil {
		return content, fmt.Errorf("%s: %w", path, err)
	}
	if c.files == nil {
		c.files = map[string]cachedFile[T]{}
	}
	c.files[path] = cachedFile[T]{info, content}
	return content, nil
}
