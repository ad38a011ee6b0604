package fallback

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/operation"
)

func (t *Task) exec(ctx context.Context, c *operation.Call) error {
	if err := t.ready(ctx); err != nil {
		return err
	}
	script, limited := t.enterScript(c), ctx
	if c.Subject != "" {
		script += "{ " + invoke("_access", shellPath(c.Subject)) + " || ! _m noprogram 1; } && "
	}
	if c.Detach != "" {
		script += invoke("_detach", slices.Concat([]string{shellPath(c.Detach), number(int64(math.Ceil(max(0, c.Timeout)))), number(c.Size)}, c.Argv)...)
	} else {
		script += invoke("_run "+number(c.Size), c.Argv...)
		var cancel context.CancelFunc
		limited, cancel = c.Limited(ctx)
		defer cancel()
	}
	_, err := t.ask(limited, c, script)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		c.Result.RC = -15
		c.Finish(operation.Overdue(c.Argv[0], c.Patience(0), c.InDoubt))
		return nil
	}
	c.Done = err == nil
	return err
}

// enterScript defines _enter. Values reach the command by export, never through an argv.
func (t *Task) enterScript(c *operation.Call) string {
	steps := []string{":"}
	if c.Dir != "" {
		steps = append(steps, invoke("_cd", shellPath(c.Dir)))
	}
	for _, env := range []map[string]string{t.env, c.Env} {
		for _, name := range slices.Sorted(maps.Keys(env)) {
			steps = append(steps, invoke("export", name+"="+env[name]))
		}
	}
	return "_joined=" + setIf(t.sh.isJoined) + "; _enter() { " + strings.Join(steps, " && ") + "; }; "
}
