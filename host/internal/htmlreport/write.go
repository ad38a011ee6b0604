package htmlreport

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

//go:embed assets/*.js assets/*.css assets/*.html
var assets embed.FS

// document is the run as the page's script reads it: Run in assets/model.js.
type document struct {
	About      about         `json:"about"`
	Started    string        `json:"started"`
	Elapsed    int64         `json:"elapsed"`
	Check      bool          `json:"check"`
	Finished   bool          `json:"finished"`
	Stopped    string        `json:"stopped"`
	Hosts      []string      `json:"hosts"`
	Lost       []int32       `json:"lost"`
	Plays      []*play       `json:"plays"`
	NeverRan   []plannedPlay `json:"neverRan"`
	Tasks      []taskRow     `json:"tasks"`
	Details    []detail      `json:"details"`
	Texts      []string      `json:"texts"`
	Incomplete bool          `json:"incomplete"`
	Warnings   []string      `json:"warnings"`
	Recap      []tally       `json:"recap"` // null if there was none
}

type about struct {
	Playbooks  []string `json:"playbooks"`
	Inventory  []string `json:"inventory"`
	Selection  []string `json:"selection"`
	User       string   `json:"user"`
	Commit     string   `json:"commit"`
	Modified   bool     `json:"modified"`
	Resumed    string   `json:"resumed"`
	Generation string   `json:"generation"`
}

type plannedPlay struct {
	Name    string `json:"name"`
	Pattern string `json:"pattern"`
	Pos     string `json:"pos"`
}

type taskRow struct {
	Play    int    `json:"play"`
	Name    string `json:"name"`
	Action  string `json:"action"`
	Pos     string `json:"pos"`
	Handler bool   `json:"handler"`
	// Cells has, for each: host, state, start, duration, loading, result, retries, items lost, the number of items, and the items.
	// Start and duration leave out the loading, as if it had all come first.
	Cells []int64 `json:"cells"`
}

type tally struct {
	Host   int32  `json:"host"`
	Counts [7]int `json:"counts"` // in the order of Ansible's recap
}

// Close writes the page. It does not close the writer.
func (p *Page) Close() error {
	style, script := concatenate("assets/*.css"), concatenate("assets/*.js")+"main();\n"
	fill := strings.NewReplacer("{{style}}", style, "{{script}}", script, "{{style-hash}}", cspHash(style), "{{script-hash}}", cspHash(script))
	before, after, _ := strings.Cut(concatenate("assets/page.html"), "{{run}}")

	out := bufio.NewWriter(p.out) // remembers the first error
	_, _ = fill.WriteString(out, before)
	// The encoder escapes <, > and &, so no text can end the element that holds it.
	if err := json.NewEncoder(out).Encode(p.document()); err != nil {
		return err
	}
	_, _ = fill.WriteString(out, after)
	return out.Flush()
}

func concatenate(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(assets, pattern)
	for _, name := range names {
		content, _ := assets.ReadFile(name)
		all.Write(content)
	}
	// A browser hashes what it has parsed, in which a checkout's CRLF is LF.
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}

func cspHash(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

// listOf copies a slice so that JSON has [] for an empty one, not null.
func listOf[T any](values []T) []T { return append([]T{}, values...) }

func (p *Page) document() document {
	run := p.about
	doc := document{
		About:   about{listOf(run.Playbooks), listOf(run.Inventory), listOf(run.Selection), run.User, run.Commit, run.Modified, run.Resumed, run.Generation},
		Started: p.started.Format(time.RFC3339), Elapsed: p.elapsed, Check: run.Check,
		Finished: p.stopped == "" && (p.recap != nil || p.succeeded), Stopped: p.stopped,
		Details: p.store.details.values, Texts: p.store.texts.values, Incomplete: p.store.incomplete,
		Plays: listOf(p.plays), Warnings: listOf(p.warnings),
		Hosts: []string{}, Lost: []int32{}, NeverRan: []plannedPlay{}, Tasks: []taskRow{},
	}
	if p.recap != nil {
		doc.Recap = []tally{}
		for _, t := range p.recap.Hosts {
			doc.Recap = append(doc.Recap, tally{p.host(t.Host).id, [7]int{t.OK, t.Changed, t.Unreachable, t.Failed, t.Skipped, t.Rescued, t.Ignored}})
		}
	}
	for _, h := range p.hosts {
		doc.Hosts = append(doc.Hosts, h.name)
		if h.lost {
			doc.Lost = append(doc.Lost, h.id)
		}
	}
	for i, play := range p.plays {
		play.NotReached = listOf(slices.Sorted(maps.Keys(play.waiting)))
		for r := play.head.next; r != nil; r = r.next {
			doc.Tasks = append(doc.Tasks, taskRow{i, r.name, r.action, place(r.pos), r.handler, flatten(r.cells, doc.Elapsed)})
		}
	}
	if run.Resumed != "" && doc.Finished && len(p.plays) == 0 {
		return doc // its plays ran in the earlier run
	}
	// Plays begin in the order of the plan, and none is passed over.
	for _, play := range p.planned[min(len(p.plays), len(p.planned)):] {
		doc.NeverRan = append(doc.NeverRan, plannedPlay{play.Name, play.Pattern, place(play.Pos)})
	}
	return doc
}

func flatten(cells []*cell, now int64) []int64 {
	const fields = 9
	flat := make([]int64, 0, len(cells)*fields)
	for _, c := range cells {
		start, end := c.start+c.loading, c.end
		if c.state == unfinished {
			end = now
		}
		flat = append(flat, int64(c.host), int64(c.state), start, end-start, c.loading,
			int64(c.result), int64(c.retries), int64(c.itemsLost), int64(len(c.items)))
		for _, item := range c.items {
			flat = append(flat, int64(item))
		}
	}
	return flat
}

// place is file:line, relative to the working folder if the file is in it.
func place(pos value.Pos) string {
	if pos.Line == 0 {
		return ""
	}
	dir, _ := os.Getwd()
	if short, err := filepath.Rel(dir, pos.File); err == nil && filepath.IsLocal(short) {
		pos.File = short
	}
	return fmt.Sprintf("%s:%d", pos.File, pos.Line)
}
