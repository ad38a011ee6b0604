package htmlreport

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience only keeps a failing test from hanging.
const patience = 2 * time.Minute

// browser drives one tab of Chromium through the DevTools protocol, over a pipe.
type browser struct {
	commands, replies *os.File
	reader            *bufio.Reader
	session           string
	lastID            int
	// complaints are exceptions, breaches of the content policy, and requests for anything but the page.
	complaints []string
}

type object = map[string]any

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startBrowser(t testing.TB) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	profile, err := os.MkdirTemp("", "wasible-chromium")
	must(t, err)
	cmd := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+profile, "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage")
	if os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	in, commands, err := os.Pipe()
	must(t, err)
	replies, out, err := os.Pipe()
	must(t, err)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{in, out}, &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	in.Close()
	out.Close()
	t.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		os.RemoveAll(profile)
	})

	b := tab{&browser{commands: commands, replies: replies, reader: bufio.NewReader(replies)}, t}
	target := b.call("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = fmt.Sprint(b.call("Target.attachToTarget", object{"targetId": target, "flatten": true})["sessionId"])
	for _, domain := range []string{"Runtime", "Log", "Network", "Performance"} {
		b.call(domain+".enable", object{})
	}
	return b.browser
}

// tab is the browser in the hands of one test.
type tab struct {
	*browser
	t testing.TB
}

// open shows a page in a window of some width, and fails the test if the browser complains of it.
func (b *browser) open(t testing.TB, html []byte, width int) tab {
	path := filepath.Join(t.TempDir(), "report.html")
	must(t, os.WriteFile(path, html, 0o600))
	p := tab{b, t}
	p.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false})
	p.call("Page.navigate", object{"url": "file://" + path})
	p.await(fmt.Sprintf(`location.pathname == %q && document.readyState`, path), "complete")
	t.Cleanup(func() {
		p.eval("0")
		if len(b.complaints) > 0 {
			t.Errorf("the browser complained:\n%s", strings.Join(b.complaints, "\n"))
		}
		b.complaints = nil
	})
	return p
}

func (p tab) call(method string, params object) object {
	p.t.Helper()
	p.lastID++
	request := object{"id": p.lastID, "method": method, "params": params}
	if p.session != "" {
		request["sessionId"] = p.session
	}
	encoded, err := json.Marshal(request)
	must(p.t, err)
	_, err = p.commands.Write(append(encoded, 0))
	must(p.t, err)
	must(p.t, p.replies.SetReadDeadline(time.Now().Add(patience)))
	for {
		raw, err := p.reader.ReadBytes(0)
		must(p.t, err)
		var reply struct {
			ID                    int
			Method                string
			Params, Result, Error object
		}
		must(p.t, json.Unmarshal(raw[:len(raw)-1], &reply))
		switch {
		case reply.Error != nil:
			p.t.Fatalf("%s: %v", method, reply.Error)
		case reply.ID == p.lastID:
			return reply.Result
		case reply.Method == "Runtime.exceptionThrown", reply.Method == "Log.entryAdded",
			reply.Method == "Network.requestWillBeSent" && reply.Params["type"] != "Document":
			p.complaints = append(p.complaints, string(raw))
		}
	}
}

func (p tab) eval(expression string) string {
	p.t.Helper()
	reply := p.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true, "awaitPromise": true})
	if failure := reply["exceptionDetails"]; failure != nil {
		p.t.Fatalf("%s: %v\n%s", expression, failure, p.complaints)
	}
	return fmt.Sprint(reply["result"].(object)["value"])
}

// cpuTime is what the tab's process has used, in seconds.
func (p tab) cpuTime() float64 {
	for _, metric := range p.call("Performance.getMetrics", object{})["metrics"].([]any) {
		if metric := metric.(object); metric["name"] == "ProcessTime" {
			return metric["value"].(float64)
		}
	}
	p.t.Fatal("the browser does not tell its CPU time")
	return 0
}

func (p tab) await(expression, want string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience / 4); p.eval(expression) != want; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("%s\n got %q\nwant %q", expression, p.eval(expression), want)
		}
	}
}

// shows waits until the visible elements that a selector finds have these texts.
func (p tab) shows(selector string, texts ...string) {
	p.t.Helper()
	p.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.checkVisibility()).map(e => e.textContent).join("|")`, selector),
		strings.Join(texts, "|"))
}

// click moves the mouse to the middle of an element and presses it there.
func (p tab) click(selector string) { p.t.Helper(); p.clickAt(selector, "r.width / 2", "r.height / 2") }

// clickAt takes expressions for the place in the element, whose rectangle is r.
func (p tab) clickAt(selector, x, y string) {
	p.t.Helper()
	var at struct{ X, Y float64 }
	must(p.t, json.Unmarshal([]byte(p.eval(fmt.Sprintf(`{
		document.querySelector(%[1]q).scrollIntoView({block: "center", inline: "nearest"});
		const r = document.querySelector(%[1]q).getBoundingClientRect();
		new Promise(requestAnimationFrame).then(() => JSON.stringify({x: r.x + %s, y: r.y + %s}))
	}`, selector, x, y))), &at))
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		p.call("Input.dispatchMouseEvent", object{"type": kind, "x": at.X, "y": at.Y, "button": "left", "clickCount": 1})
	}
}

func (p tab) press(keys ...string) {
	p.t.Helper()
	codes := map[string]int{"Tab": 9, "Enter": 13, "Escape": 27, "Backspace": 8}
	for _, key := range keys {
		key, control := strings.CutPrefix(key, "Control+")
		press := object{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]}
		if control {
			press["modifiers"] = 2
		}
		if key == "Enter" {
			press["text"] = "\r"
		}
		p.call("Input.dispatchKeyEvent", press)
		p.call("Input.dispatchKeyEvent", object{"type": "keyUp", "key": key})
	}
}

// filter replaces the text in the filter's box.
func (p tab) filter(text string) {
	p.t.Helper()
	p.click("h1")
	p.press("/", "Backspace")
	p.call("Input.insertText", object{"text": text})
}
