package report

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/sdk/value"
)

// JUnitOptions are the settings of the junit callback.
type JUnitOptions struct {
	Dir                        string
	RelativeTo, OutOfTree      string
	Prefix                     string
	TaskClass                  bool
	FailOnChange, FailOnIgnore bool
	HideArgs, HideSetup        bool
	Verbosity                  int
	// Redact masks a task's arguments once more: one that a module calls secret is known only after the banner.
	Redact func(string) string
}

// JUnit is the junit callback. It writes a file at the end of each playbook.
type JUnit struct {
	JUnitOptions
	playbook, play string
	tasks          []*junitTask
	known          map[*event.Task]*junitTask
	now            time.Time // of the latest event
	unwritten      bool
	err            error
}

type junitTask struct {
	began time.Time
	cases []junitCase
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    seconds       `xml:"time,attr"`
	Skipped string        `xml:"skipped,omitempty"`
	Error   *junitFailure `xml:"error"`
	Failure *junitFailure `xml:"failure"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Output  string `xml:",chardata"`
}

type junitTotals struct {
	Disabled int     `xml:"disabled,attr"`
	Errors   int     `xml:"errors,attr"`
	Failures int     `xml:"failures,attr"`
	Tests    int     `xml:"tests,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuite struct {
	junitTotals
	Name    string      `xml:"name,attr"`
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

// seconds are written without an exponent, which the readers of this format refuse.
type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, time.Duration(s).Seconds(), 'f', 6, 64), nil
}

// NewJUnit makes the folder and tries a write, so that a bad folder fails before anything runs.
func NewJUnit(options JUnitOptions) (*JUnit, error) {
	if err := os.MkdirAll(options.Dir, 0o777); err != nil {
		return nil, err
	}
	probe, err := os.CreateTemp(options.Dir, ".probe")
	if err != nil {
		return nil, err
	}
	j := &JUnit{JUnitOptions: options, playbook: "__adhoc_playbook__", known: map[*event.Task]*junitTask{}}
	return j, errors.Join(probe.Close(), os.Remove(probe.Name()))
}

// Show implements event.Format.
func (j *JUnit) Show(e event.Event, at time.Time) {
	j.now = at
	switch e := e.(type) {
	case event.PlaybookStart:
		j.playbook = strings.TrimSuffix(filepath.Base(e.Path), filepath.Ext(e.Path))
	case event.PlayStart:
		j.play, j.unwritten = e.Name, true
	case *event.Task:
		j.known[e] = &junitTask{began: at}
		j.tasks = append(j.tasks, j.known[e])
	case event.Result:
		// Ansible's callback does not hear of unreachable hosts either.
		if !e.Item && e.Status != event.Unreachable {
			j.result(e)
		}
	case event.Included:
		j.add(e.Task, "include", junitCase{Output: fmt.Sprintf("%s: [%s]", e.Name, strings.Join(e.Hosts, ", "))})
	case event.Recap:
		j.err = errors.Join(j.err, j.write())
	}
}

// Close writes the file of a playbook that ended without a recap, and returns the errors of all writes.
func (j *JUnit) Close() error {
	if j.unwritten {
		return errors.Join(j.err, j.write())
	}
	return j.err
}

func (j *JUnit) name(task *event.Task) string {
	if j.HideArgs || task.Args == " " {
		return task.Name
	}
	return task.Name + j.Redact(task.Args)
}

// Ansible's junit callback puts each JSON value on its own line, without indentation.
var margins = regexp.MustCompile(`(?m)^ +`)

func (j *JUnit) result(r event.Result) {
	failed := (r.Status == event.Failed && (!r.Ignored || j.FailOnIgnore)) ||
		(j.FailOnChange && r.Status != event.Skipped && value.Truthy(r.Data.At("changed")))
	switch name := j.name(r.Task); {
	case r.Status == event.Skipped:
		j.add(r.Task, r.Host, junitCase{Skipped: cmp.Or(text(r.Data, "skip_reason"), "skipped")})
		return
	case failed && strings.Contains(name, "EXPECTED FAILURE"):
		failed = false
	case strings.Contains(name, "TOGGLE RESULT"):
		failed = !failed
	}
	output := margins.ReplaceAllString(toJSON(abridged(r.Data, "", j.Verbosity), true), "")
	switch exception := strings.TrimSpace(text(r.Data, "exception")); {
	case !failed:
		j.add(r.Task, r.Host, junitCase{Output: output})
	case exception != "":
		j.add(r.Task, r.Host, junitCase{Error: &junitFailure{exception[strings.LastIndexByte(exception, '\n')+1:], "error", exception}})
	case r.Data.Has("msg"):
		j.add(r.Task, r.Host, junitCase{Failure: &junitFailure{text(r.Data, "msg"), "failure", output}})
	default:
		j.add(r.Task, r.Host, junitCase{Failure: &junitFailure{"rc=" + cmp.Or(text(r.Data, "rc"), "0"), "failure", output}})
	}
}

func (j *JUnit) add(task *event.Task, host string, c junitCase) {
	entry := j.known[task]
	isSetup := slices.Contains([]string{"setup", "gather_facts"}, task.Action)
	if entry == nil || (isSetup && j.HideSetup) || (c.Failure == nil && c.Error == nil && !strings.HasPrefix(j.name(task), j.Prefix)) {
		return
	}
	c.Class, c.Name, c.Time = j.class(task.Pos), "["+host+"] "+j.play+": "+j.name(task), seconds(j.now.Sub(entry.began))
	// The includes of a loop make one case.
	if last := len(entry.cases) - 1; last >= 0 && host == "include" && entry.cases[last].Name == c.Name {
		entry.cases[last].Output += "\n" + c.Output
		return
	}
	entry.cases = append(entry.cases, c)
}

var extensionAndLine = regexp.MustCompile(`\.yml:\d+$`)

func (j *JUnit) class(pos value.Pos) string {
	path := taskPath(pos)
	if relative, err := filepath.Rel(j.RelativeTo, path); j.RelativeTo != "" && path != "" && err == nil {
		path = relative
	}
	if j.OutOfTree != "" && strings.HasPrefix(path, "../") {
		path = j.OutOfTree + filepath.Base(path)
	}
	if j.TaskClass {
		path = extensionAndLine.ReplaceAllString(path, "")
	}
	return path
}

func (j *JUnit) write() error {
	j.unwritten = false
	suite := junitSuite{Name: j.playbook}
	for _, task := range j.tasks {
		suite.Cases = append(suite.Cases, task.cases...)
	}
	for _, c := range suite.Cases {
		suite.Tests++
		suite.Time += c.Time
		switch {
		case c.Skipped != "":
			suite.Skipped++
		case c.Error != nil:
			suite.Errors++
		case c.Failure != nil:
			suite.Failures++
		}
	}
	document, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		junitTotals
		Suite junitSuite `xml:"testsuite"`
	}{junitTotals: suite.junitTotals, Suite: suite}, "", "\t")
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%s-%d.%06d.xml", j.playbook, j.now.Unix(), j.now.Nanosecond()/1000)
	return os.WriteFile(filepath.Join(j.Dir, name), slices.Concat([]byte(xml.Header), document, []byte("\n")), 0o600)
}
