package htmlreport

import (
	"testing"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

func TestInABrowser(t *testing.T) {
	b := startBrowser(t)
	mixed := mixedRun().finish(t)
	t.Run("sections", func(t *testing.T) { checkSections(b.open(t, mixed, 1200)) })
	t.Run("mouse", func(t *testing.T) { checkMouse(b.open(t, mixed, 1200)) })
	t.Run("keyboard", func(t *testing.T) { checkKeyboard(b.open(t, mixed, 1200)) })
	t.Run("filter", func(t *testing.T) { checkFilter(b.open(t, mixed, 1200)) })
	t.Run("narrow", func(t *testing.T) {
		b.open(t, mixed, 360).await("document.documentElement.scrollWidth <= innerWidth", "true")
	})
	t.Run("no events", func(t *testing.T) { b.open(t, record().finish(t), 1200).shows("h1", "?The run did not finish") })
	t.Run("interrupted", func(t *testing.T) {
		r := record()
		r.run(newTask("Migrate", 1), "db1")
		p := b.open(t, r.finish(t), 1200)
		p.shows("h1, #failures .badge, #failures h3, #recap", "?The run did not finish", "?unfinished", "Migrate")
	})
	t.Run("stopped between tasks", func(t *testing.T) {
		r := record()
		r.run(newTask("Migrate", 1), "db1", result(event.OK))
		r.Emit(event.Recap{})
		r.Emit(event.End{Status: 1, Error: "no such handler"})
		b.open(t, r.finish(t), 1200).shows("h1, #stopped pre", "?The run did not finish", "no such handler")
	})
	t.Run("hostile text", func(t *testing.T) { checkHostileText(t, b) })
	t.Run("200 hosts by 1000 tasks", func(t *testing.T) { checkBigPage(b.open(t, bigRun(200, 1000).finish(t), 1200)) })
}

func checkSections(p tab) {
	p.shows("h1", "✕2 hosts failed")
	p.shows("main h2", "Failures", "Tasks", "Timeline", "Diffs", "Warnings", "Recap")
	p.shows("#failures :is(h3, .host, pre, summary)", "Start", "web1", "web2",
		"non-zero return code", "1", "web1: port in use", "site.yml:4\n  - name: Start", "1 failure ignored or rescued")
	p.shows(".cell", "Δ", "Δ", "–", "", "", "Δ", "", "", "r", "✕", "✕", "")
	p.shows("#diffs :is(.host, .removed, .added)", "web1", "web2", "-port 80\n", "+port 443\n")
	p.shows("#warnings li", "mind the gap")
	p.shows("#recap tbody tr", "web10001000", "web20001000", "db11000010")
}

func checkMouse(p tab) {
	p.click("#cell-2-2")
	p.shows("dialog :is(h2, summary)", "Install", "✓ok git", "Δchanged pg (15)")
	p.click("dialog details:last-child summary")
	p.shows("dialog pre", "unpacked")
	p.click("#close")
	p.click("#failures .host:last-child")
	p.shows("dialog pre", "non-zero return code", "1", "web2: port in use", "site.yml:4\n  - name: Start")
	p.click("#close")
	p.clickAt("#lanes", "r.width - 30", "r.height - 30") // the end of the second lane
	p.shows("dialog :is(h2, b)", "Start", "web2")
}

func checkKeyboard(p tab) {
	p.press("/", "Tab", "Enter")
	p.shows("#grid .line:not(.head) .text", "Start")
	p.press("Tab", "Tab", "Tab", "Tab", "Tab", "Tab") // past three states and two hosts
	p.await("document.activeElement.id", "grid")
	p.press("ArrowRight", "Enter")
	p.shows("dialog b", "web2")
	p.press("Escape", "ArrowLeft", "Enter")
	p.shows("dialog b", "web1")
}

func checkFilter(p tab) {
	const seen = "#grid :is(.name, .line:not(.head) .text)"
	p.filter("PORT web2")
	p.shows(seen, "web2", "Configure", "Start")
	p.click("#only-changed")
	p.shows(seen, "web2", "Configure")
	p.shows("#matches, #failures", "1 result on 1 host")
	p.filter("(15")
	p.shows(seen, "db1", "Install")
	p.filter("nowhere")
	p.shows("#matches, #tasks, #timeline", "0 results on 0 hosts")
}

func checkHostileText(t *testing.T, b *browser) {
	const markup = `</script><!--<script><img src=x onerror="window.hit=1"></pre>&amp; {{script}} `
	const text, shown = markup + "\u2028\u202e\x1b[2J\x00\xff", markup + `\u2028\u202e\x1b[2J\x00` + "\ufffd"
	r := record()
	r.Emit(event.PlayStart{Name: text, Hosts: []string{text}, Pos: value.Pos{File: text, Line: 1}})
	r.Emit(event.Warning{Message: text})
	failure := result(event.Failed, "msg", text, "stdout", text, "stderr", text)
	failure.Explanation, failure.Diff = text, value.NewDict("prepared", markup)
	r.run(&event.Task{Name: text, Action: text}, text, item(text, failure), result(event.Failed, text, text))
	r.Emit(event.Recap{Hosts: []event.Tally{{Host: text, Failed: 1}}})

	p := b.open(t, r.finish(t), 1200)
	p.shows("#failures :is(h3, .host, pre:not(.diff))", shown, shown, shown, shown, shown, shown, shown)
	p.await(`document.querySelector(".name").title`, shown)
	p.shows(".play b, #warnings li, #recap tbody th, #diffs .diff", shown, markup+"\n", shown, shown)
	p.click("#cell-1-0")
	p.shows("dialog :is(h2, b)", shown, shown, shown)
	p.await(`[window.hit, document.images.length, document.scripts.length].join()`, ",0,2")
}

func checkBigPage(p tab) {
	p.shows("#failures pre", "the last straw")
	p.click("#cell-1-0")
	p.press("Escape", "Control+End", "Enter")
	p.shows("dialog :is(h2, b)", "step 1000", "node200")
	p.press("Escape", "ArrowUp", "Enter")
	p.shows("dialog .notice", "Output was not kept: the report had reached its size limit.")
	p.press("Escape", "PageUp", "PageUp", "PageDown")
	const rowsAreInOrder = `[...document.querySelectorAll(".line:not(.head)")].every((e, i, all) => e.ariaRowIndex - i == all[0].ariaRowIndex)`
	p.await(rowsAreInOrder+` && document.querySelectorAll(".cursor").length`, "1")
	p.await(`document.querySelectorAll("*").length < 5000`, "true")
	p.filter("node007")
	p.shows("#matches", "1,000 results on 1 host")
}

// BenchmarkBigPage measures 200 hosts by 1,000 tasks, in the controller and in the browser.
func BenchmarkBigPage(b *testing.B) {
	html := bigRun(200, 1000).finish(b)
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			bigRun(200, 1000).finish(b)
		}
		b.ReportMetric(float64(len(html))/1e6, "MB")
	})
	chromium := startBrowser(b)
	const painted = "new Promise(requestAnimationFrame).then(() => new Promise(setTimeout))"
	for _, step := range []struct{ name, script string }{
		{"open", ""}, {"filter", `document.getElementById("only-ok").click();`}, {"scroll", `document.getElementById("grid").scrollTop += 100;`},
	} {
		b.Run(step.name, func(b *testing.B) {
			p := chromium.open(b, html, 1200)
			p.eval(painted)
			before := p.cpuTime()
			for b.Loop() {
				if step.script == "" {
					chromium.open(b, html, 1200)
				}
				p.eval(step.script + painted)
			}
			b.ReportMetric(1000*(p.cpuTime()-before)/float64(b.N), "cpu-ms/op")
		})
	}
}
