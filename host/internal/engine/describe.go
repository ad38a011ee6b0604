package engine

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// describeArgs is what display_args_to_stdout adds to a banner: the arguments as written.
func (st *step) describeArgs(s settings) string {
	plain, marks := showable(st.task.Args)
	if noLog, err := s.flagOr("no_log", st.config.Bool("DEFAULT_NO_LOG")); noLog || err != nil || marks&value.Secret != 0 {
		return ""
	}
	var pairs []string
	args, _ := plain.(*value.Dict)
	for name, v := range args.All() {
		pairs = append(pairs, value.Str(name)+"="+value.Str(v))
	}
	return " " + strings.Join(pairs, ", ")
}

// describeTask is the value of ansible_failed_task.
func (st *step) describeTask(result *outcome) *value.Dict {
	d := value.NewDict("name", st.taskName, "action", st.task.Action, "args", cmp.Or(result.args, st.task.Args))
	for _, keyword := range strings.Fields("when tags notify changed_when failed_when until environment module_defaults") {
		d.Set(keyword, value.NewList(st.task.Gathered(keyword)...))
	}
	for _, keyword := range strings.Fields(`register loop loop_control delegate_to delegate_facts become become_user become_method
		ignore_errors ignore_unreachable no_log any_errors_fatal check_mode diff connection remote_user port run_once
		retries delay async poll throttle timeout vars`) {
		d.Set(keyword, nil)
		for nearest := range st.task.Inherited(keyword) {
			d.Set(keyword, nearest)
			break
		}
	}
	plain, _ := showable(d)
	d, _ = plain.(*value.Dict)
	return d
}
