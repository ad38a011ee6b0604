package htmlreport

import (
	"fmt"
	"testing"
	"time"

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
	t.Run("hosts and results as words", func(t *testing.T) { checkWords(t, b) })
	t.Run("times", func(t *testing.T) { checkTimes(t, b) })
	t.Run("addresses and versions", func(t *testing.T) { checkGrouping(t, b) })
	t.Run("long names", func(t *testing.T) { checkLongNames(b.open(t, fleetRun().finish(t), 390)) })
	t.Run("the cursor stays in the window", func(t *testing.T) { checkCursor(b.open(t, bigRun(2, 40).finish(t), 1200)) })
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
	p.shows("#matches, main h2", "0 results on 0 hosts", "No result matches", "Warnings")
	p.click("#clear")
	p.shows(".name, #no-match, [aria-pressed=true]", "web1", "web2", "db1")
}

func checkWords(t *testing.T, b *browser) {
	r, task := record(), newTask("Join", 1)
	r.run(task, "web1", result(event.OK, "stdout", "0 failed"))
	r.run(task, "web10", result(event.Failed, "msg", "web1 said no"))
	r.run(task, "db1.example.com", result(event.Unreachable, "msg", "Failed to connect"))
	r.run(task, "db10.example.com", result(event.Changed))
	p := b.open(t, r.finish(t), 1200)
	for _, test := range [][]string{
		{"web1", "web1"}, {"DB1", "db1.example.com"}, {`"web1"`, "web1", "web10"}, {"failed", "web10"},
		{"web1 db10", "web1", "db10.example.com"}, {"failed to connect", "db1.example.com"}, {"web", "web1", "web10"},
	} {
		p.filter(test[0])
		p.shows(".name", test[1:]...)
	}
	p.click(".name")
	p.shows(".name", "web1")
}

func checkTimes(t *testing.T, b *browser) {
	r, first, throttled := record(), newTask("First", 1), newTask("Throttled", 2)
	r.Emit(event.Start{Task: first, Host: "a"})
	r.clock += 3020 * time.Millisecond
	r.Emit(event.Result{Task: first, Host: "a", Loading: 3 * time.Second})
	for _, host := range []string{"a", "b", "c"} {
		r.run(throttled, host, result(event.OK))
	}
	p := b.open(t, r.finish(t), 1200)
	p.shows("#grid .line:not(.head) .time", "20 ms", "30 ms")
	p.shows("#loading, #slowest li", "Loading plugins took 3.0 s, drawn dotted. It counts towards no task.",
		"30 msThrottled on 3 hosts; the longest was 10 ms, on a", "20 msFirst on a")
}

func checkGrouping(t *testing.T, b *browser) {
	r := record()
	for i, pair := range []struct {
		status event.Status
		a, b   string
	}{
		{event.Failed, "needs 7.1.0.2", "needs 7.1.0.3"},
		{event.Failed, "db1 is down", "db2 is down"},
		{event.Failed, "bind 10.0.0.1:80", "bind 10.0.0.2:443"},
		{event.Failed, "a cannot bind 10.0.0.1:80", "b cannot bind 10.0.0.2:80"},
		{event.Failed, "a is the leader", "a is the leader"},
		{event.Unreachable, "no route to 10.0.0.1", "no route to 10.0.0.2"},
	} {
		task := newTask(fmt.Sprint("task ", i), i+1)
		r.run(task, "db1", result(event.OK))
		r.run(task, "db2", result(event.OK))
		r.run(task, "a", result(pair.status, "msg", pair.a))
		r.run(task, "b", result(pair.status, "msg", pair.b))
	}
	p := b.open(t, r.finish(t), 1200)
	p.click("#failures .more")
	p.shows("#failures .hosts", "1 hosta", "1 hostb", "1 hosta", "1 hostb", "1 hosta", "1 hostb", "2 hostsab", "2 hostsab", "2 hostsab")
}

func checkLongNames(p tab) {
	// Each must keep its region and its number, in the table and in a lane as narrow as the timeline's.
	const telling = `.every((name, i) => name.includes(i < 3 ? "eu" : "us") && name.includes("0" + (i % 3 + 1)))`
	p.await(`[...document.querySelectorAll(".name")].map(e => e.textContent)`+telling+` && document.querySelectorAll(".name").length`, "6")
	p.await(`[...document.querySelectorAll(".name span")].every(e => e.scrollHeight <= e.clientHeight)`, "true")
	p.await(`{
		const drawn = [], pen = CanvasRenderingContext2D.prototype, fillText = pen.fillText;
		pen.fillText = function (text, x, y, squeeze) { if (x == 0 && !squeeze) drawn.push(text); fillText.call(this, text, x, y); };
		dispatchEvent(new Event("resize"));
		pen.fillText = fillText;
		drawn`+telling+` && drawn.length
	}`, "6")
	p.await("document.documentElement.scrollWidth <= innerWidth", "true")
}

func checkCursor(p tab) {
	const inSight = `{
		const r = document.querySelector(".cursor").getBoundingClientRect();
		document.elementFromPoint(r.x + 2, r.top + 2) == document.elementFromPoint(r.x + 2, r.bottom - 2) &&
			document.elementFromPoint(r.x + 8, r.y + 8)?.matches(".cursor")
	}`
	p.eval(`document.querySelector("#grid").focus({preventScroll: true})`)
	p.press("Control+End")
	p.await(inSight, "true")
	p.eval("scrollTo(0, document.body.scrollHeight)")
	p.press("Control+Home", "ArrowDown")
	p.await(inSight, "true")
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
