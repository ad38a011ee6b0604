package resume

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/sdk/value"
)

// Verdict says what becomes of a task whose outcome is unknown. The zero Verdict asks. It is a flag's value.
type Verdict string

const (
	runAgain   Verdict = "run"
	takeAsDone Verdict = "done"
	stopHere   Verdict = "stop"
)

// Set reads run, done or stop.
func (v *Verdict) Set(text string) error {
	*v = Verdict(text)
	if *v != runAgain && *v != takeAsDone && *v != stopHere {
		return errors.New("it must be run, done or stop")
	}
	return nil
}

func (v *Verdict) String() string { return string(*v) }

// Type names the flag's kind of value.
func (*Verdict) Type() string { return "run|done|stop" }

// question is about a task, or an item of its loop, whose outcome is unknown.
type question struct {
	journal.Key
	item, text, job string
	happened        bool // the answer
}

func (r *Recorder) questions() (questions []question) {
	for _, entry := range r.history.past.InOrder() {
		var own []question
		ask := func(item string, number int, job string) {
			text := entry.Host + ": " + r.history.locate(entry.Path)
			if item != "" {
				text += fmt.Sprintf(", item %d", number)
			}
			if job != "" {
				text += ", whose job ran in the controller"
			}
			own = append(own, question{Key: entry.Key, item: item, text: text, job: job})
		}
		for item, number := range entry.Doubts {
			ask(item, number, "")
		}
		for item, job := range entry.Jobs {
			_, asked := entry.Doubts[item]
			if _, ended := r.history.past.JobResults[job.ID]; !ended && !asked && !job.Again {
				ask(item, job.Number, job.ID)
			}
		}
		slices.SortFunc(own, func(a, b question) int { return strings.Compare(a.text, b.text) })
		questions = append(questions, own...)
	}
	return questions
}

// resolveDoubts gets a verdict on each task of unknown outcome.
func (r *Recorder) resolveDoubts() (questions []question, err error) {
	questions, verdict := r.questions(), r.options.IfUnknown
	stop := func(advice string) error {
		var list strings.Builder
		for _, q := range questions {
			list.WriteString("\n  " + q.text)
		}
		return fmt.Errorf("%s was not resumed. These tasks were begun, and their outcome is unknown:%s\n%s", r.file.Path(), &list, advice)
	}
	if questions != nil && verdict == "" && !r.parts.Operator.HasTerminal() {
		return nil, stop("Look at the hosts. Then resume on a terminal to be asked about each, or add --if-unknown run or --if-unknown done.")
	}
	for i, q := range questions {
		answer := verdict
		if answer == "" {
			if answer, verdict, err = r.askVerdict(q, len(questions)-i-1); err != nil {
				return nil, err
			}
		} else if answer != stopHere {
			r.say("Outcome unknown, " + map[Verdict]string{runAgain: "runs again: ", takeAsDone: "taken as done: "}[answer] + q.text)
		}
		if answer == stopHere {
			return nil, stop("Nothing has run.")
		}
		questions[i].happened = answer == takeAsDone
	}
	return questions, nil
}

func (r *Recorder) askVerdict(q question, more int) (answer, forRest Verdict, err error) {
	text := q.text + "\nIt was begun, and its outcome is unknown. (r)un again, take as (d)one, or (s)top"
	if more > 0 {
		text += fmt.Sprintf("; add 'all' to answer for the other %d too", more)
	}
	for {
		said, err := r.parts.Operator.Ask(text+": ", false)
		if err != nil {
			return "", "", err
		}
		word, all := strings.CutSuffix(strings.ToLower(strings.TrimSpace(said)), " all")
		word = strings.TrimSpace(word)
		for _, answer := range []Verdict{runAgain, takeAsDone, stopHere} {
			if word != "" && strings.HasPrefix(string(answer), word) {
				if all {
					forRest = answer
				}
				return answer, forRest, nil
			}
		}
	}
}

// keepVerdicts writes the verdicts now, since this run may stop before it comes to their tasks.
func (r *Recorder) keepVerdicts(questions []question) error {
	for _, q := range questions {
		if q.job == "" || !q.happened {
			if err := r.file.Judge(r.history.past, q.Key, q.item, q.happened); err != nil {
				return err
			}
			continue
		}
		data, err := journal.Encode(takenAsDone())
		if err := cmp.Or(err, r.file.EndJob(q.job, data)); err != nil {
			return err
		}
		r.history.past.JobResults[q.job] = data
	}
	return nil
}

// takenAsDone is the result of something that the operator says has happened.
func takenAsDone() *value.Dict {
	return value.NewDict("changed", true, "failed", false, "msg", "Taken as done when the run was resumed")
}
