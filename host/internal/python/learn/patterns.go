package learn

import (
	"cmp"
	"net"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/needs"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A term is one value of an option, with the pattern that stands for it.
type term struct{ pattern, text string }

// terms are those of one task, the longest first.
type terms struct {
	all    []term
	redact func(string) string
}

var optionName = regexp.MustCompile(`^\w+$`)

func termsOf(words *value.Dict, redact func(string) string) terms {
	t := terms{redact: redact}
	for key, v := range words.All() {
		items, isList := value.AsSlice(v)
		if !isList {
			items = []value.Value{v}
		}
		for _, item := range items {
			if _, isDict := item.(*value.Dict); !isDict && item != nil && value.Str(item) != "" && optionName.MatchString(value.Str(key)) {
				t.all = append(t.all, term{"{" + value.Str(key) + "}", value.Str(item)})
			}
		}
	}
	slices.SortStableFunc(t.all, func(a, b term) int { return cmp.Compare(len(b.text), len(a.text)) })
	return t
}

// literal keeps text that no option has given, unless it holds a secret or would be read as a pattern.
func (t terms) literal(text string) string {
	if t.redact(text) != text || strings.ContainsAny(text, "{\n") {
		return "*"
	}
	return text
}

// shortestInside is the length below which a value turns up within other text by chance.
const shortestInside = 4

// word puts options in place of their values.
func (t terms) word(text string) string {
	for _, term := range t.all {
		if text == term.text {
			return term.pattern
		}
	}
	for _, term := range t.all {
		if before, after, found := strings.Cut(text, term.text); found && len(term.text) >= shortestInside {
			return t.word(before) + term.pattern + t.word(after)
		}
	}
	return t.literal(text)
}

// name is word for a variable or fact, which is an option's only as a whole.
func (t terms) name(text string) string {
	if word := t.word(text); strings.HasPrefix(word, "{") && strings.Index(word, "}") == len(word)-1 {
		return word
	}
	return t.literal(text)
}

func (t terms) paths() []term {
	return slices.DeleteFunc(slices.Clone(t.all), func(term term) bool { return !path.IsAbs(term.text) || path.Clean(term.text) == "/" })
}

// optionAt returns the option whose path is in a word, or "".
func (t terms) optionAt(word string) string {
	for _, term := range t.paths() {
		if strings.Contains(word, path.Clean(term.text)) {
			return term.pattern
		}
	}
	return ""
}

// leadsToOption reports whether a folder is on the way to a path that the task names, which any grant for that covers.
func (t terms) leadsToOption(folder string) bool {
	return slices.ContainsFunc(t.paths(), func(term term) bool {
		return strings.HasPrefix(path.Clean(term.text), strings.TrimSuffix(folder, "/")+"/")
	})
}

func (t terms) path(file string, isTree bool) string {
	file, tree := path.Clean(file), map[bool]string{true: "/**"}[isTree]
	for _, term := range t.paths() {
		switch rest, found := strings.CutPrefix(file, path.Clean(term.text)); {
		case !found:
		case strings.HasPrefix(rest, "/"):
			return term.pattern + "/**"
		case rest == "" || rest[0] == '.':
			return term.pattern + changing.ReplaceAllString(rest, ".*") + tree
		}
	}
	if !path.IsAbs(file) {
		return "/**" // a relative path has no pattern
	}
	if folder := madeByTempfile.FindStringSubmatch(file); folder != nil {
		return folder[1] + "*/**"
	}
	return "/" + t.word(file[1:]) + tree
}

// madeByTempfile has a name that differs in each run.
var madeByTempfile = regexp.MustCompile(`^((?:/var)?/tmp/(?:tmp|ansible))[^/]*[a-z0-9_]{8}`)

// changing is a suffix with a number in it, as a backup's has.
var changing = regexp.MustCompile(`^\..*\d.*`)

func (t terms) argv(words []string, noLog bool, isTemporary func(string) bool) []string {
	patterns := make([]string, len(words))
	for i, word := range words {
		switch folder, program := path.Split(word); {
		case i == 0 && slices.Contains(needs.SystemFolders, folder):
			patterns[i] = t.literal(program)
		case i == 0 || flag.MatchString(word) && !noLog: // a flag that the task's value spells is still that flag
			patterns[i] = t.literal(word)
		case madeByTempfile.MatchString(word) && t.optionAt(word) == "":
			patterns[i] = t.path(word, false)
		case isTemporary(word):
			patterns[i] = "*"
		default:
			patterns[i] = aroundOptions.ReplaceAllStringFunc(t.word(word), func(piece string) string { return shown(piece, noLog) })
		}
	}
	return patterns
}

var (
	aroundOptions = regexp.MustCompile(`\{\w+\}|[^{]+`)
	flag          = regexp.MustCompile(`^(--[a-z][a-z0-9-]{0,30}|-[a-z]{1,10}|-[A-Za-z0-9]{1,3})$`)
	wordOrPath    = regexp.MustCompile(`^([a-z._-]{0,12}|\.{0,2}/[\w./-]*)$`)
)

// shown returns the pattern for an option in a command's word, or for the text beside one. That may be a secret that the plugin has read somewhere.
func shown(piece string, noLog bool) string {
	isPlain := func(text string) bool { return !noLog && (flag.MatchString(text) || wordOrPath.MatchString(text)) }
	switch name, rest, isPair := strings.Cut(strings.Trim(piece, " :,@"), "="); {
	case piece[0] == '{':
		return piece
	case changing.MatchString(piece) && !strings.Contains(piece, "/"):
		return ".*"
	case !isPlain(name):
		return "*"
	case isPair && !isPlain(rest):
		return piece[:strings.Index(piece, "=")+1] + "*"
	}
	return piece
}

func (t terms) address(address string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return t.path(address, false)
	}
	for _, term := range t.all {
		if u, err := url.Parse(term.text); err == nil && u.Hostname() == host && cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]) == port {
			return term.pattern
		}
	}
	return net.JoinHostPort(t.name(host), t.name(port))
}

// tidy drops what another pattern covers.
func tidy(n *protocol.Needs) {
	for _, pair := range [][2]*[]string{{&n.Read, &n.Write}, {&n.Controller.Read, &n.Controller.Write}, {&n.Vars, &n.Hostvars}} {
		weaker, stronger := pair[0], pair[1]
		*stronger = uncovered(*stronger, nil)
		*weaker = uncovered(*weaker, *stronger)
	}
}

func uncovered(patterns, others []string) []string {
	all := slices.Concat(patterns, others)
	return slices.DeleteFunc(slices.Sorted(slices.Values(patterns)), func(pattern string) bool {
		return slices.Contains(others, pattern) || slices.ContainsFunc(all, func(wider string) bool {
			tree, isTree := strings.CutSuffix(wider, "/**")
			return wider != pattern && (wider == "*" || isTree && strings.HasPrefix(pattern+"/", tree+"/"))
		})
	})
}
