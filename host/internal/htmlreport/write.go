package htmlreport

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/value"
)

//go:embed assets/*.js assets/*.css assets/*.html
var assets embed.FS

// document is the run as the page's script reads it: Run in assets/model.js.
type document struct {
	Started  string    `json:"started"`
	Elapsed  int64     `json:"elapsed"`
	Hosts    []string  `json:"hosts"`
	Plays    []*play   `json:"plays"`
	Tasks    []taskRow `json:"tasks"`
	Details  []detail  `json:"details"`
	Texts    []string  `json:"texts"`
	Warnings []string  `json:"warnings"`
	Recap    []tally   `json:"recap"` // null if there was none
	Stopped  string    `json:"stopped"`
}

type taskRow struct {
	Play    int    `json:"play"`
	Name    string `json:"name"`
	Action  string `json:"action"`
	Pos     string `json:"pos"`
	Handler bool   `json:"handler"`
	// Cells has, for each: host, state, start, duration, result, retries, items lost, the number of items, and the items.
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

func (p *Page) document() document {
	doc := document{
		Started: p.started.Format(time.RFC3339), Elapsed: p.elapsed(), Details: p.store.details.values, Texts: p.store.texts.values,
		Stopped: p.stopped,
		Hosts:   []string{}, Tasks: []taskRow{}, Plays: append([]*play{}, p.plays...), Warnings: append([]string{}, p.warnings...),
	}
	// Only the recap tells of rescues. If it counts no failure for a host, all of its failures were rescued.
	allRescued := map[int32]bool{}
	if p.recap != nil {
		doc.Recap = []tally{}
		for _, t := range p.recap.Hosts {
			id := p.host(t.Host).id
			allRescued[id] = t.Failed == 0 && t.Rescued > 0
			doc.Recap = append(doc.Recap, tally{id, [7]int{t.OK, t.Changed, t.Unreachable, t.Failed, t.Skipped, t.Rescued, t.Ignored}})
		}
	}
	for _, h := range p.hosts {
		doc.Hosts = append(doc.Hosts, h.name)
	}
	for i, play := range p.plays {
		for r := play.head.next; r != nil; r = r.next {
			doc.Tasks = append(doc.Tasks, taskRow{i, r.name, r.action, place(r.pos), r.handler, flatten(r.cells, doc.Elapsed, allRescued)})
		}
	}
	return doc
}

func flatten(cells []*cell, now int64, allRescued map[int32]bool) []int64 {
	const fields = 8
	flat := make([]int64, 0, len(cells)*fields)
	for _, c := range cells {
		st, end := c.state, c.end
		if st == unfinished {
			end = now
		} else if st == failed && allRescued[c.host] {
			st = rescued
		}
		flat = append(flat, int64(c.host), int64(st), c.start, end-c.start, int64(c.result), int64(c.retries), int64(c.itemsLost), int64(len(c.items)))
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
