package task

import (
	"strings"

	"github.com/wasible/wasible/host/internal/action"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/reshape"
	"github.com/wasible/wasible/host/internal/scope"
	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// Store gives the receivers what the task defined when runner ran it.
func (s *Step) Store(result *Result, runner *scope.Host, receivers []*scope.Host) error {
	scopes := s.runner.options.Scopes
	for _, part := range result.Parts() {
		if part.Effect.Kind == "" || result.IsBad() {
			continue
		}
		hosts := receivers
		if part.FactsFor != "" {
			hosts = []*scope.Host{scopes.Host(part.FactsFor)}
		}
		for _, h := range hosts {
			if err := part.Effect.ApplyTo(s.runner.actions, h, runner); err != nil {
				return diag.Errorf(s.Source.Pos, "%w", err)
			}
		}
	}
	if name := s.Source.Own("register"); value.Truthy(name) {
		registered := value.NewDict(value.Str(name), result.registered())
		for _, h := range receivers {
			scopes.Define(h, scope.SetFacts, registered)
		}
	}
	return nil
}

// StoreFailure tells a host's rescue section what has failed.
func (s *Step) StoreFailure(result *Result, host *scope.Host) {
	s.runner.options.Scopes.Define(host, scope.SetFacts, value.NewDict(
		"ansible_failed_task", vars.Rendered{Value: s.describeTask(s.Source, result.Args)},
		"ansible_failed_result", vars.Rendered{Value: result.seen()}))
}

// addHost applies the one effect that does not wait for Store, since it decides whether the task has changed anything.
func (s *Step) addHost(result *Result) error {
	if result.Effect.Kind != action.AddHost {
		return nil
	}
	changed, err := result.Effect.AddTo(s.Vars.Play())
	if !result.Restored {
		result.Data.Set("changed", changed)
	}
	return err
}

// Restore does for a result from a journal what running the task would have done before Store.
func (s *Step) Restore(result *Result) error {
	for _, part := range result.Parts() {
		if part.Effect.Kind == action.AddFacts {
			module, _ := s.runner.options.Catalog.Module(s.Source.Action, scope.SiteOf(s.Source)) // it has run before
			s.runner.noteFacts(module, part.Effect.Values)
		}
		if err := s.addHost(part); err != nil {
			return diag.Errorf(s.Source.Pos, "%w", err)
		}
	}
	return nil
}

// Report emits a host's result, and its warnings.
func (s *Step) Report(host string, result *Result) {
	for _, part := range result.Parts() {
		if !part.NoLog && !part.Restored {
			for _, warning := range playbook.Texts(part.Data.At("warnings")) {
				s.runner.warn(warning)
			}
			if notices, _ := value.AsSlice(part.Data.At("deprecations")); s.runner.settings.deprecations {
				for _, notice := range notices {
					s.runner.warn(deprecation(notice))
				}
			}
		}
	}
	if result.Restored { // otherwise each item was reported as it ended
		for _, item := range result.Items {
			s.reportItem(host, item)
		}
	}
	s.emitResult(s.resultEvent(host, result), result.Restored)
}

// deprecation words one of a result's. It stays on one line, so that a module's text cannot pass for wasible's own.
func deprecation(notice value.Value) string {
	fields, _ := notice.(*value.Dict)
	text := "deprecated: " + value.Str(fields.At("msg"))
	if fields == nil {
		text = "deprecated: " + value.Str(notice)
	} else if date := fields.At("date"); value.Truthy(date) {
		text += " (to be removed after " + value.Str(date) + ")"
	} else if version := fields.At("version"); value.Truthy(version) {
		text += " (to be removed in version " + value.Str(version) + ")"
	}
	return strings.Join(strings.Fields(text), " ")
}

func (s *Step) reportItem(host string, item *Result) {
	report := s.resultEvent(host, item)
	report.Item = true
	s.emitResult(report, item.Restored)
}

func (s *Step) emitResult(report event.Result, restored bool) {
	if restored {
		s.runner.emit(event.Restored{Result: report})
	} else {
		s.runner.emit(report)
	}
}

func (s *Step) resultEvent(host string, r *Result) event.Result {
	report := event.Result{
		Task: s.Banner, Host: host, Delegate: r.Delegate, Status: r.Status(), Data: r.Shown(), Ignored: r.IsIgnored(),
		Explanation: r.Explanation, Check: s.runner.options.Check != r.OtherMode, Loading: r.loading,
	}
	report.Rescued = report.Status == event.Failed && !report.Ignored && s.Rescuable
	if hidden := s.runner.Rules().HiddenItem; r.NoLog && hidden != "" {
		report.Label, report.Summary = hidden, r.Items != nil
	} else if !r.NoLog {
		report.Label, report.Summary, report.AlwaysShow = r.Label, r.Items != nil, r.AlwaysShow
		if r.ShowDiff && report.Status == event.Changed {
			report.Diff = r.Data.At("diff")
		}
	}
	if s.Banner.Action == "debug" && s.runner.Rules().BriefDebug && !r.NoLog {
		report.Summary = report.Summary && report.Status != event.Failed
		for _, key := range []string{"ansible_loop_var", "ansible_index_var", "ansible_loop"} {
			if r.LoopVars.Has(key) {
				report.Data = reshape.Without(report.Data, key)
			}
		}
	}
	return report
}
