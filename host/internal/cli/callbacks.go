package cli

import (
	"io"
	"os"
	"strconv"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/python/callbacks"
	"github.com/wasible/wasible/host/internal/report"
	"github.com/wasible/wasible/internal/diag"
)

// playbookFormat is the output that the settings name.
func (a *app) playbookFormat() *output { return a.callbacks(callbacks.Named(a.config)) }

// callbacks returns the output of the built-in callbacks among some. The others join it when the plays start.
func (a *app) callbacks(names callbacks.Names) *output {
	name := callbacks.Builtin(names.Stdout)
	profile, err := a.profileOptions()
	o := a.newOutput(func(options report.Options) event.Format {
		format := a.stdoutFormat(name, options)
		if names.HasBuiltin("profile_tasks") {
			return event.Formats{format, report.ProfileTasks(options, profile)}
		}
		return format
	})
	o.named = names
	o.wants.Invocation, o.ScreenForPrograms = name == "json", name == "json"
	if names.HasBuiltin("profile_tasks") {
		o.err = err
	}
	if names.HasBuiltin("junit") && o.err == nil {
		o.err = a.addJUnit(o)
	}
	return o
}

func (a *app) stdoutFormat(name string, options report.Options) event.Format {
	switch name {
	case "minimal":
		return report.AdHoc(options, false)
	case "oneline":
		options.Results = report.JSONResults
		return report.AdHoc(options, true)
	case "json":
		return report.JSON(options, a.config.Int("JSON_INDENT"))
	case "yaml":
		options.Results = report.CallbackYAML
	case "debug":
		options.Results = report.CallbackDebug
	}
	return report.Playbook(options)
}

func (a *app) profileOptions() (report.ProfileOptions, error) {
	c := a.config
	options := report.ProfileOptions{Limit: -1, Order: c.String("PROFILE_TASKS_SORT_ORDER"), SummaryOnly: c.Bool("PROFILE_TASKS_SUMMARY_ONLY")}
	if limit := c.String("PROFILE_TASKS_OUTPUT_LIMIT"); limit != "all" {
		var err error
		options.Limit, err = strconv.Atoi(limit)
		if err != nil || options.Limit < 0 {
			return options, diag.Optionsf("profile_tasks: task_output_limit (from %s) must be a count or all, not %q",
				c.Origin("PROFILE_TASKS_OUTPUT_LIMIT"), limit)
		}
	}
	return options, nil
}

func (a *app) addJUnit(o *output) error {
	c := a.config
	options := report.JUnitOptions{
		Dir: c.String("JUNIT_OUTPUT_DIR"), OutOfTree: c.String("JUNIT_REPLACE_OUT_OF_TREE_PATH"), Prefix: c.String("JUNIT_TEST_CASE_PREFIX"),
		TaskClass: c.Bool("JUNIT_TASK_CLASS"), FailOnChange: c.Bool("JUNIT_FAIL_ON_CHANGE"), FailOnIgnore: c.Bool("JUNIT_FAIL_ON_IGNORE"),
		HideArgs: c.Bool("JUNIT_HIDE_TASK_ARGUMENTS"), HideSetup: !c.Bool("JUNIT_INCLUDE_SETUP_TASKS_IN_REPORT"), Verbosity: a.verbosity,
		Redact: a.secrets.Text,
	}
	if dir := c.String("JUNIT_TASK_RELATIVE_PATH"); dir != "" {
		options.RelativeTo = config.AbsPath(dir)
	}
	junit, err := report.NewJUnit(options)
	if err != nil {
		return diag.Optionsf("junit: %w", err)
	}
	o.add(&o.Others, "junit", junit)
	// The name of a case holds the task's arguments. The screen has read this setting already.
	c.Enable("DISPLAY_ARGS_TO_STDOUT")
	return nil
}

func (a *app) reportOptions() report.Options {
	c := a.config
	return report.Options{
		Out: a.stream(a.stdout), Err: a.stream(a.stderr), Verbosity: a.verbosity, Width: a.columns() - 1,
		DiffContext: c.Int("DIFF_CONTEXT"), Results: a.resultStyle(),
		HideSkipped: !c.Bool("DISPLAY_SKIPPED_HOSTS"), HideOK: !c.Bool("CALLBACK_DISPLAY_OK_HOSTS"),
		FailedToStderr: c.Bool("CALLBACK_DISPLAY_FAILED_STDERR"), CheckMarkers: c.Bool("CALLBACK_CHECK_MODE_MARKERS"),
		CustomStats: c.Bool("SHOW_CUSTOM_STATS"), TaskArgs: c.Bool("DISPLAY_ARGS_TO_STDOUT"),
		PerHostStart: c.Bool("CALLBACK_SHOW_PER_HOST_START"), PathOnFailure: c.Bool("CALLBACK_SHOW_TASK_PATH_ON_FAILURE"),
	}
}

func (a *app) stream(w io.Writer) report.Stream {
	stream := report.Stream{Writer: a.progress.Above(w), Terminal: isTerminal(w)}
	if a.config.Bool("ANSIBLE_FORCE_COLOR") || (stream.Terminal && !a.config.Bool("ANSIBLE_NOCOLOR") && os.Getenv("TERM") != "dumb") {
		var err error
		stream.Palette, err = report.NewPalette(a.config.String)
		if err != nil {
			a.warn("nothing will be coloured: " + err.Error())
		}
	}
	return stream
}

func (a *app) resultStyle() report.ResultStyle {
	const setting = "CALLBACK_PRETTY_RESULTS"
	isYAML, pretty := a.config.String("CALLBACK_RESULT_FORMAT") == "yaml", a.config.Bool(setting)
	switch {
	case isYAML && (pretty || !a.config.Given(setting)):
		return report.PrettyYAML
	case isYAML:
		return report.ExactYAML
	case pretty:
		return report.PrettyJSON
	case a.config.Given(setting):
		return report.CompactJSON
	}
	return report.JSONResults
}
