// Package survey asks a host many small questions in few round trips.
//
// A step is plain code that asks as it goes. A question with no answer yet
// gives an empty one; all such questions are then sent together, and the steps
// that met one run again. So a step must have no effect beyond its own result.
package survey

import (
	"path"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// maxOperands keeps a command line far below any system's limit.
const maxOperands = 500

// Survey remembers what a host has answered.
type Survey struct {
	host    *plugin.Host
	answers map[string]protocol.Result
	files   bulk
	links   bulk
	keys    []string
	ops     []protocol.Op
	waiting bool
}

// bulk is a question that one program answers for many paths.
type bulk struct {
	argv    []string
	folders []string // where the program is yet to be tried; "" is PATH. With none left, each path is asked for alone
	parse   func(output string, paths []string) map[string]string
	known   map[string]string
	pending []string
}

// New returns a survey that knows nothing yet.
func New(host *plugin.Host) *Survey {
	folders := []string{"", "/bin/", "/usr/bin/"}
	return &Survey{
		host:    host,
		answers: map[string]protocol.Result{},
		files:   bulk{argv: []string{"grep", "-saH", "^"}, folders: folders, parse: parseFiles, known: map[string]string{}},
		links:   bulk{argv: []string{"ls", "-ldn"}, folders: folders, parse: parseLinks, known: map[string]string{}},
	}
}

// Run repeats each step until all its questions have answers.
func (s *Survey) Run(steps ...func()) error {
	for {
		var again []func()
		for _, step := range steps {
			s.waiting = false
			step()
			if s.waiting {
				again = append(again, step)
			}
		}
		steps = again
		if len(steps) == 0 {
			return nil
		}
		if err := s.send(); err != nil {
			return err
		}
	}
}

// Waiting reports whether the running step has met an open question. A step
// checks it before a fallback that is too costly to ask for on spec.
func (s *Survey) Waiting() bool { return s.waiting }

func (s *Survey) send() error {
	var receivers []func(protocol.Result)
	for _, key := range s.keys {
		receivers = append(receivers, func(result protocol.Result) { s.answers[key] = result })
	}
	ops := s.ops
	for _, b := range []*bulk{&s.files, &s.links} {
		slices.Sort(b.pending)
		for paths := range slices.Chunk(slices.Compact(b.pending), maxOperands) {
			folders := b.folders
			ops = append(ops, program.Query(slices.Concat([]string{folders[0] + b.argv[0]}, b.argv[1:], paths)...))
			receivers = append(receivers, func(result protocol.Result) {
				if result.Error != nil {
					b.folders = folders[1:]
					return
				}
				found := b.parse(string(result.Stdout), paths)
				for _, name := range paths {
					b.known[name] = found[name]
				}
			})
		}
		b.pending = nil
	}
	bulkFrom := len(s.keys)
	s.keys, s.ops = nil, nil
	results, _ := program.Do(s.host, ops...)
	for i, result := range results {
		if err := result.Error; err != nil && (i >= bulkFrom && err.Code != protocol.NotFound || err.Code == protocol.Refused || err.Code == protocol.Invalid) {
			return err
		}
		receivers[i](result)
	}
	return nil
}

// Ask gives the result of a query.
func (s *Survey) Ask(op protocol.Op) protocol.Result {
	key := strings.Join(append([]string{op.Op, op.Path, op.Name}, op.Argv...), "\x00")
	result, known := s.answers[key]
	if !known {
		s.waiting = true
		result.Error = &protocol.Error{Code: protocol.Skipped}
		if !slices.Contains(s.keys, key) {
			s.keys, s.ops = append(s.keys, key), append(s.ops, op)
		}
	}
	return result
}

func (s *Survey) askBulk(b *bulk, name string) string {
	text, known := b.known[name]
	switch {
	case known || !path.IsAbs(name) || strings.Contains(name, "\n"):
	case len(b.folders) > 0:
		s.waiting = true
		b.pending = append(b.pending, name)
	case b == &s.files:
		text = string(s.Ask(program.Read(name)).Data)
	default:
		if info := s.Ask(protocol.Op{Op: protocol.OpStat, Path: name}).Info; info != nil {
			text = info.LinkTarget
		}
	}
	return text
}

// File gives a file's text without the space around it, or "" if it cannot be read.
func (s *Survey) File(name string) string { return strings.TrimSpace(s.askBulk(&s.files, name)) }

// Link gives the text of a symbolic link, or "".
func (s *Survey) Link(name string) string { return s.askBulk(&s.links, name) }

// Glob gives the files that match a pattern.
func (s *Survey) Glob(pattern string) []string {
	return s.Ask(protocol.Op{Op: protocol.OpGlob, Path: pattern}).Paths
}

// Exists reports whether a file matches a pattern.
func (s *Survey) Exists(pattern string) bool { return len(s.Glob(pattern)) > 0 }

// Which gives a program's path, or "".
func (s *Survey) Which(name string) string {
	return s.Ask(program.Which(name)).Path
}

// Output gives what a command prints, or "" if it is missing or fails.
func (s *Survey) Output(argv ...string) string { return s.OutputWithin(0, argv...) }

// OutputWithin is Output for a command that may hang.
func (s *Survey) OutputWithin(seconds float64, argv ...string) string {
	op := program.Query(argv...)
	op.Timeout = seconds
	result := s.Ask(op)
	if result.RC != 0 {
		return ""
	}
	return strings.TrimRight(string(result.Stdout), "\n")
}

// Tool is Output for a program that a host may well lack. It searches first, in a round trip that others share.
func (s *Survey) Tool(name string, args ...string) string {
	found := s.Which(name)
	if found == "" {
		return ""
	}
	return s.Output(append([]string{found}, args...)...)
}

// parseFiles reads grep's PATH:LINE, where a path too may hold colons.
func parseFiles(output string, paths []string) map[string]string {
	texts := make(map[string]*strings.Builder, len(paths))
	for _, name := range paths {
		texts[name] = &strings.Builder{}
	}
	for line := range strings.Lines(output) {
		for i := range len(line) {
			if line[i] == ':' && texts[line[:i]] != nil {
				texts[line[:i]].WriteString(line[i+1:])
				break
			}
		}
	}
	found := make(map[string]string, len(paths))
	for name, text := range texts {
		found[name] = text.String()
	}
	return found
}

func parseLinks(output string, _ []string) map[string]string {
	found := map[string]string{}
	for line := range strings.SplitSeq(output, "\n") {
		_, rest, _ := strings.Cut(line, " /")
		if name, target, isLink := strings.Cut(rest, " -> "); isLink {
			found["/"+name] = target
		}
	}
	return found
}

// Literal returns the pattern that matches one path alone.
func Literal(name string) string { return escapePattern.Replace(name) }

var escapePattern = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]")
