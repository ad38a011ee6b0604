package services

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// openrcService is the service module on a host with OpenRC.
func openrcService(t *plugin.Task) error {
	name, runlevel := t.String("name"), cmp.Or(t.String("runlevel"), "default")
	var batch program.Batch
	script := batch.Add(program.Stat(scriptPath(name)))
	shown := batch.Add(program.Query("rc-update", "show"))
	status := batch.Add(statusQuery(t, "rc-service", name, "status"))
	batch.Send(t)
	if !script.Info.Exists() {
		return notFound(name, "")
	}
	table, err := shown.Text()
	if err != nil {
		return err
	}
	out, err := status.Output()
	if err != nil {
		return err
	}
	if t.Has("enabled") {
		t.Set("enabled", t.Bool("enabled"))
		if enabled := slices.Contains(parseRunlevels(table)[name], runlevel); enabled != t.Bool("enabled") {
			verb := "add"
			if enabled {
				verb = "delete"
			}
			if out, err := runAll(t, []string{"rc-update", verb, name, runlevel}); err != nil || out.RC != 0 {
				return cmp.Or(err, out.Fail(t, "Error when trying to "+verb+" "+name+": "+out.Stderr))
			}
		}
	}
	// A crashed service counts as started until it is zapped, and so would refuse to start.
	if strings.Contains(out.Stdout+out.Stderr, "crashed") && t.Has("state") && t.String("state") != "stopped" {
		if _, err := runAll(t, []string{"rc-service", name, "zap"}); err != nil {
			return err
		}
	}
	running := isRunning(name, t.String("pattern"), out)
	if t.String("state") == "restarted" {
		// Unlike a stop and a start, this also brings back the services that depend on it.
		t.Set("state", "started")
		if out, err := runAll(t, []string{"rc-service", name, "restart"}); err != nil || out.RC != 0 {
			return cmp.Or(err, out.Fail(t, "Failed to restart service: "+name+"\n"+out.Stderr))
		}
		return nil
	}
	return reachState(t, running, "rc-service", name)
}

// parseRunlevels reads the "NAME | LEVEL..." lines of rc-update show.
func parseRunlevels(table string) map[string][]string {
	levels := map[string][]string{}
	for line := range strings.Lines(table) {
		if name, rest, ok := strings.Cut(line, "|"); ok {
			levels[strings.TrimSpace(name)] = strings.Fields(rest)
		}
	}
	return levels
}
