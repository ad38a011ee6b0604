package admin

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func runMake(t *plugin.Task) error {
	name := t.String("make")
	if name == "" {
		results, err := t.Do(program.Which("gmake"), program.Which("make"))
		if err != nil {
			return err
		}
		name = cmp.Or(results[0].Path, results[1].Path)
		if name == "" {
			return program.Missing("make")
		}
	}
	var args program.Args
	args.Option(t, "-j", "jobs")
	args.Option(t, "-f", "file")
	args.When(t.String("target") != "", t.String("target"))
	args = append(args, t.Strings("targets")...)
	params, _ := t.Options.At("params").(*value.Dict)
	for name, v := range params.All() {
		args.When(v == nil, value.Str(name))
		args.When(v != nil, value.Str(name)+"="+value.Str(v))
	}
	argv := append([]string{name}, args...)
	dir, question := t.String("chdir"), program.Verbatim(append([]string{name, "-q"}, args...)...)
	done, err := program.Run(t, program.InFolder(dir, program.AsQuery(question)))
	if err == nil && done.RC != 0 {
		t.Changed()
		if !t.Check {
			if done, err = program.Run(t, program.InFolder(dir, program.Verbatim(argv...))); err == nil && done.RC != 0 {
				err = done.Failure(t, argv)
			}
		}
	}
	if err != nil {
		return err
	}
	t.Set("stdout", strings.TrimRight(done.Stdout, "\r\n"))
	t.Set("stderr", strings.TrimRight(done.Stderr, "\r\n"))
	t.Set("command", shlex.Join(argv))
	for _, option := range []string{"chdir", "file", "jobs", "params", "target"} {
		t.Set(option, t.Options.At(option))
	}
	return nil
}
