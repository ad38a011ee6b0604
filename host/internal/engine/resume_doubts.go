package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/journal"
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
	if *v = Verdict(text); *v != runAgain && *v != takeAsDone && *v != stopHere {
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

func (r *recorder) questions() (questions []question) {
	for _, entry := range r.past.InOrder() {
		var own []question
		ask := func(item string, number int, job string) {
			text := entry.Host + ": " + r.locate(entry.Path)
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
			if _, ended := r.past.JobResults[job.ID]; !ended && !asked && !job.Again {
				ask(item, job.Number, job.ID)
			}
		}
		slices.SortFunc(own, func(a, b question) int { return strings.Compare(a.text, b.text) })
		questions = append(questions, own...)
	}
	return questions
}

// judgeDoubts gets an answer for each task of unknown outcome.
func (e *Engine) judgeDoubts(verdict Verdict) (questions []question, err error) {
	r := e.journal
	questions = r.questions()
	stop := func(advice string) error {
		var list strings.Builder
		for _, q := range questions {
			list.WriteString("\n  " + q.text)
		}
		return fmt.Errorf("%s was not resumed. These tasks were begun, and their outcome is unknown:%s\n%s", r.Path(), &list, advice)
	}
	if questions != nil && verdict == "" && e.options.Ask == nil {
		return nil, stop("Look at the hosts. Then resume on a terminal to be asked about each, or add --if-unknown run or --if-unknown done.")
	}
	for i, q := range questions {
		answer := verdict
		if answer == "" {
			if answer, verdict, err = e.askVerdict(q, len(questions)-i-1); err != nil {
				return nil, err
			}
		} else if answer != stopHere {
			e.emit(event.Notice{Message: map[Verdict]string{runAgain: "Outcome unknown, runs again: ", takeAsDone: "Outcome unknown, taken as done: "}[answer] + q.text})
		}
		if answer == stopHere {
			return nil, stop("Nothing has run.")
		}
		questions[i].happened = answer == takeAsDone
	}
	return questions, nil
}

func (e *Engine) askVerdict(q question, more int) (answer, forRest Verdict, err error) {
	text := q.text + "\nIt was begun, and its outcome is unknown. (r)un again, take as (d)one, or (s)top"
	if more > 0 {
		text += fmt.Sprintf("; add 'all' to answer for the other %d too", more)
	}
	for {
		said, err := e.ask(text+": ", false)
		if err != nil {
			return "", "", err
		}
		word, all := strings.CutSuffix(strings.ToLower(strings.TrimSpace(said)), " all")
		for _, answer := range []Verdict{runAgain, takeAsDone, stopHere} {
			if word = strings.TrimSpace(word); word != "" && strings.HasPrefix(string(answer), word) {
				if all {
					forRest = answer
				}
				return answer, forRest, nil
			}
		}
	}
}

// keepAnswers writes them at once, since this run may stop before it comes to their tasks.
func (r *recorder) keepAnswers(questions []question) error {
	for _, q := range questions {
		if q.job == "" || !q.happened {
			if err := r.Judge(r.past, q.Key, q.item, q.happened); err != nil {
				return err
			}
			continue
		}
		data, err := journal.Encode(takenAsDone().data)
		if err := cmp.Or(err, r.EndJob(q.job, data)); err != nil {
			return err
		}
		r.past.JobResults[q.job] = data
	}
	return nil
}
