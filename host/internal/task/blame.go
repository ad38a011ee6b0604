package task

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/failure"
)

// explain says where a bad result comes from. cause may be nil.
func (c *Call) explain(result *Result, cause error) {
	if !result.IsBad() || c.source.Pos.Line == 0 {
		return
	}
	result.Explanation = c.runner.options.Explainer.Explain(failure.Failure{
		Task: c.source, Scope: c.Scope(), Err: cause, Blame: c.blame(result, cause),
		PlaceOnly: result.NoLog || result.Status() == event.Unreachable, BeforeQuoting: c.HideSecretOptions,
	})
}

// blame picks the option or keyword that failed the task, if it was not the module's own work.
func (c *Call) blame(result *Result, cause error) failure.Blame {
	if !result.Blame.IsZero() {
		return result.Blame
	}
	if module := c.manifest(); cause == nil && module != nil && c.args != nil {
		cause = errors.Join(c.checkOptions(module).Errors...)
	}
	switch blame := failure.BlameFor(cause, c.args); {
	case !blame.IsZero():
		return blame
	case result.Is("failed_when_result"):
		return failure.Blame{Keyword: "failed_when"}
	case result.Data.Has("attempts") && c.source.Own("until") != nil:
		return failure.Blame{Keyword: "until"}
	}
	return failure.Blame{}
}

// LoadFailure is the result of an include whose file or role could not be loaded. request is what the task had given.
func (s *Step) LoadFailure(request *Result, err error) *Result {
	result := newResult("failed", true, "changed", false, "reason", err.Error())
	result.NoLog = request.NoLog
	result.Explanation = strings.Join(s.runner.options.Explainer.Where(s.Source, s.Source.ActionPos(), request.NoLog), "\n")
	return result
}
