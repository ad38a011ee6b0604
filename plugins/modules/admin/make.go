package admin

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/tool"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func runMake(t *plugin.Task) error {
	program := t.String("make")
	if program == "" {
		results, err := t.Do(protocol.Op{Op: protocol.OpWhich, Name: "gmake"}, protocol.Op{Op: protocol.OpWhich, Name: "make"})
		if err != nil {
			return err
		}
		if program = cmp.Or(results[0].Path, results[1].Path); program == "" {
			return tool.Missing("make")
		}
	}
	var args tool.Args
	args.Option(t, "-j", "jobs")
	args.Option(t, "-f", "file")
	args.When(t.String("target") != "", t.String("target"))
	args = append(args, t.Strings("targets")...)
	params, _ := t.Options.At("params").(*value.Dict)
	for name, v := range params.All() {
		args.When(v == nil, value.Str(name))
		args.When(v != nil, value.Str(name)+"="+value.Str(v))
	}
	argv := append([]string{program}, args...)
	done, err := tool.Exec(t, protocol.Op{Argv: append([]string{program, "-q"}, args...), Dir: t.String("chdir"), Query: true})
	if err == nil && done.RC != 0 {
		if t.Changed(); !t.Check {
			if done, err = tool.Exec(t, protocol.Op{Argv: argv, Dir: t.String("chdir")}); err == nil && done.RC != 0 {
				err = tool.Failure(t, argv, done)
			}
		}
	}
	if err != nil {
		return err
	}
	t.Set("stdout", strings.TrimRight(string(done.Stdout), "\r\n"))
	t.Set("stderr", strings.TrimRight(string(done.Stderr), "\r\n"))
	t.Set("command", shlex.Join(argv))
	for _, option := range []string{"chdir", "file", "jobs", "params", "target"} {
		t.Set(option, t.Options.At(option))
	}
	return nil
}
