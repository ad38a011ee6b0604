package inventory

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
)

// Select returns the names of the hosts that match patterns and are within the limit.
func (inv *Inventory) Select(patterns ...string) ([]string, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	hosts, err := inv.match(patterns)
	if err != nil || len(inv.limit) == 0 {
		return hostNames(hosts), err
	}
	if inv.cache.limited == nil {
		limited, err := inv.graph.evaluate(inv.limit)
		if err != nil {
			return nil, err
		}
		inv.cache.limited = setOf(limited)
	}
	return hostNames(slices.DeleteFunc(slices.Clone(hosts), func(h *host) bool { return !inv.cache.limited[h] })), nil
}

// SelectUnlimited is Select without regard to the limit.
func (inv *Inventory) SelectUnlimited(patterns ...string) ([]string, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	hosts, err := inv.match(patterns)
	return hostNames(hosts), err
}

func (inv *Inventory) match(patterns []string) ([]*host, error) {
	key := strings.Join(patterns, "\x00")
	if hosts, ok := inv.cache.selected[key]; ok || key == "" {
		return hosts, nil
	}
	var terms []string
	for _, pattern := range patterns {
		terms = append(terms, splitPattern(pattern)...)
	}
	hosts, err := inv.graph.evaluate(terms)
	if err != nil {
		return nil, err
	}
	if inv.cache.selected == nil {
		inv.cache.selected = map[string][]*host{}
	}
	inv.cache.selected[key] = hosts
	return hosts, nil
}

// SetLimit narrows Select to a pattern, in which @FILE stands for the lines of a file. "" lifts the limit.
func (inv *Inventory) SetLimit(pattern string) error {
	var terms []string
	for _, term := range splitPattern(pattern) {
		file, isFile := strings.CutPrefix(term, "@")
		if !isFile {
			terms = append(terms, term)
			continue
		}
		if info, err := os.Stat(file); err != nil {
			return fmt.Errorf("Unable to find limit file %s", file)
		} else if info.IsDir() {
			return fmt.Errorf(`Limit starting with "@" must be a file, not a directory: %s`, file)
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		terms = append(terms, withoutBlanks(splitLines(data))...)
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.limit, inv.cache.limited = terms, nil
	return nil
}

// Order arranges hosts in place by a play's order keyword.
func Order(hosts []string, order string) error {
	switch order {
	case "", "inventory":
	case "reverse_inventory":
		slices.Reverse(hosts)
	case "sorted":
		slices.Sort(hosts)
	case "reverse_sorted":
		slices.Sort(hosts)
		slices.Reverse(hosts)
	case "shuffle":
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		return fmt.Errorf("Invalid 'order' specified for inventory hosts: %s", order)
	}
	return nil
}

var (
	colonTerm = regexp.MustCompile(`(?:[^\s:\[\]]|\[[^\]]*\])+`)
	subscript = regexp.MustCompile(`^(.+)\[(?:(-?[0-9]+)|([0-9]+)[:-]([0-9]*))\]$`)
)

// splitPattern splits at commas, or else at colons and spaces unless it is all one address.
func splitPattern(pattern string) []string {
	if _, _, isAddress := parseAddress(pattern, true); isAddress || strings.Contains(pattern, ",") {
		return withoutBlanks(strings.Split(pattern, ","))
	}
	return colonTerm.FindAllString(pattern, -1)
}

func withoutBlanks(texts []string) []string {
	for i := range texts {
		texts[i] = strings.TrimSpace(texts[i])
	}
	return slices.DeleteFunc(texts, func(s string) bool { return s == "" })
}

func setOf(hosts []*host) map[*host]bool {
	set := make(map[*host]bool, len(hosts))
	for _, h := range hosts {
		set[h] = true
	}
	return set
}

// evaluate unites the plain terms, then applies those with & and !, wherever they stand.
func (g *graph) evaluate(terms []string) ([]*host, error) {
	narrows := func(term string) bool { return term[0] == '&' || term[0] == '!' }
	if !slices.ContainsFunc(terms, func(term string) bool { return !narrows(term) }) {
		terms = append([]string{"all"}, terms...)
	}
	var hosts []*host
	var required []map[*host]bool
	excluded := map[*host]bool{}
	for _, term := range terms {
		if h := g.hosts[term]; h != nil {
			hosts = append(hosts, h)
			continue
		}
		pattern := term
		if narrows(term) {
			pattern = term[1:]
			if pattern == "" {
				return nil, fmt.Errorf("Invalid host list pattern: nothing follows %s", term)
			}
		}
		matched, err := g.matchTerm(pattern)
		switch {
		case err != nil:
			return nil, err
		case term[0] == '&':
			required = append(required, setOf(matched))
		case term[0] == '!':
			for _, h := range matched {
				excluded[h] = true
			}
		default:
			hosts = append(hosts, matched...)
		}
	}
	return slices.DeleteFunc(distinct(hosts), func(h *host) bool {
		return excluded[h] || slices.ContainsFunc(required, func(set map[*host]bool) bool { return !set[h] })
	}), nil
}

func (g *graph) matchTerm(term string) ([]*host, error) {
	m := subscript.FindStringSubmatch(term)
	if m == nil || term[0] == '~' {
		return g.matchName(term)
	}
	hosts, err := g.matchName(m[1])
	if err != nil || len(hosts) == 0 {
		return nil, err
	}
	first, _ := strconv.Atoi(m[2] + m[3])
	last, _ := strconv.Atoi(m[4])
	if m[3] != "" && m[4] == "" {
		last = len(hosts)
	}
	if last != 0 {
		end := min(last, len(hosts)-1) + 1
		return hosts[min(first, end):end], nil
	}
	if first < 0 {
		first += len(hosts)
	}
	if first < 0 || first >= len(hosts) {
		return nil, fmt.Errorf("No hosts matched the subscripted pattern '%s'", term)
	}
	return hosts[first : first+1], nil
}

func (g *graph) matchName(pattern string) ([]*host, error) {
	groups, named, err := g.find(pattern)
	if err != nil {
		return nil, err
	}
	var hosts []*host
	for _, matched := range groups {
		hosts = append(hosts, matched.allHosts()...)
	}
	if len(groups) == 0 || pattern[0] == '~' || strings.ContainsAny(pattern, ".?*[") {
		hosts = append(hosts, named...)
	}
	switch {
	case len(hosts) == 0 && slices.Contains(localNames, pattern):
		return []*host{g.lookup(pattern)}, nil
	case len(hosts) > 0 || len(groups) > 0 || g.PatternMismatch == "ignore":
	case g.PatternMismatch == "error":
		return nil, fmt.Errorf("Could not match supplied host pattern, ignoring: %s", pattern)
	default:
		g.warnf("Could not match supplied host pattern, ignoring: %s", pattern)
	}
	return hosts, nil
}

// find returns the groups and the hosts that a name, a glob or a ~regex names.
func (g *graph) find(pattern string) (groups []*group, hosts []*host, err error) {
	expression, isRegex := strings.CutPrefix(pattern, "~")
	if !isRegex && !strings.ContainsAny(pattern, "?*[") {
		if found := g.groups[pattern]; found != nil {
			groups = append(groups, found)
		}
		if found := g.hosts[pattern]; found != nil {
			hosts = append(hosts, found)
		}
		return groups, hosts, nil
	}
	differs := func(name string) bool { return !pyre.Fnmatch(name, pattern) }
	if isRegex {
		re, compileErr := pyre.Compile(expression, 0)
		if compileErr != nil {
			return nil, nil, fmt.Errorf("Invalid host list pattern: %s: %w", pattern, compileErr)
		}
		differs = func(name string) bool {
			var match *pyre.Match
			if err == nil {
				match, err = re.Match(name)
			}
			return match == nil
		}
	}
	groups = slices.DeleteFunc(slices.Clone(g.groupOrder), func(g *group) bool { return differs(g.name) })
	hosts = slices.DeleteFunc(slices.Clone(g.hostOrder), func(h *host) bool { return differs(h.name) })
	return groups, hosts, err
}
