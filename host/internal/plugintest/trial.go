package plugintest

import (
	"context"
	"fmt"
	"path"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A trial is one case on its way through its runs, against a real host or a recording.
type trial struct {
	test       *testCase
	definition *catalog.Definition
	take       *take
	task       catalog.Task
	live       bool
}

func (t *trial) runAll(ctx context.Context) error {
	names := []string{firstRun}
	if t.test.kind == protocol.KindModule {
		names = []string{checkRun, firstRun, secondRun}
		if t.test.fails != nil || t.test.alwaysChanges {
			names = names[:2]
		}
	}
	outcomes := map[string]*outcome{}
	for _, name := range names {
		var err error
		if outcomes[name], err = t.run(ctx, name); err != nil && len(names) > 1 {
			return fmt.Errorf("%s, %w", runTitles[name], err)
		} else if err != nil {
			return err
		}
	}
	check, first := outcomes[checkRun], outcomes[firstRun]
	if check != nil && t.test.fails == nil && !check.says("skipped") && check.says("changed") != first.says("changed") {
		return fmt.Errorf("check mode predicts changed=%t, and the real run has changed=%t", check.says("changed"), first.says("changed"))
	}
	return nil
}

func (t *trial) run(ctx context.Context, name string) (*outcome, error) {
	o, task, player := &outcome{calls: []call{}}, t.task, &player{recorded: t.take.Runs[name]}
	task.Check = name == checkRun
	task.Observe = func(op protocol.Op, result protocol.Result) {
		if op.Op != protocol.OpLog && (op.Op != "handover" || result.Error != nil) {
			o.calls = append(o.calls, call{wireOp{op}, wireResult{result}})
		}
	}
	if !t.live {
		task.Replay = player.answer
	}
	if err := t.invoke(ctx, task, o); err != nil {
		return nil, err
	}
	o.isPython = t.definition.Interpreted
	if err := o.refusal(); err != nil {
		return nil, err
	}
	if err := player.finish(); err != nil {
		return nil, err
	}
	if err := t.test.judge(name, o, t.take.Scratch); err != nil {
		return nil, err
	}
	if t.live {
		t.take.Runs[name] = &run{o.calls, wireValue{o.value}}
	} else if player.recorded != nil {
		return o, t.test.compareRecorded(player.recorded.Result.Value, o.value)
	}
	return o, nil
}

func (t *trial) invoke(ctx context.Context, task catalog.Task, o *outcome) error {
	options := inScratch(t.test.options.Clone(), t.take.Scratch)
	if t.test.kind != protocol.KindModule {
		caller := catalog.Caller{Host: task.Host, Controller: task.Controller, Observe: task.Observe, Replay: task.Replay}
		args := inScratch(value.NewList(t.test.args...), t.take.Scratch).Items
		var err error
		if o.value, err = withScratch(t.definition, t.take.Scratch).Call(ctx, caller, args, options); err != nil {
			o.failure = new(err.Error())
		}
		return context.Cause(ctx)
	}
	task.Options, task.Diff = options, true
	result, err := t.definition.Run(ctx, task)
	o.value = result
	if o.says("failed") {
		o.failure = new(value.Str(result.At("msg")))
	}
	return err
}

// makeScratch makes the case's folder, with its files. It goes when the target is closed.
func (c *testCase) makeScratch(ctx context.Context, host target.Target) (string, error) {
	do := func(op protocol.Op) (string, error) {
		results, err := host.Do(ctx, []target.Op{{Op: op}})
		if err != nil {
			return "", err
		} else if results[0].Error != nil {
			return "", fmt.Errorf("cannot set up the case's files: %w", results[0].Error)
		}
		return results[0].Path, nil
	}
	scratch, err := do(protocol.Op{Op: protocol.OpTemp, Name: "case"})
	for name, content := range inScratch(c.files.Clone(), scratch).All() {
		file := path.Join(scratch, value.Str(name))
		if err == nil {
			_, err = do(protocol.Op{Op: protocol.OpMkdir, Path: path.Dir(file), Parents: true})
		}
		if err == nil {
			_, err = do(protocol.Op{Op: protocol.OpWrite, Path: file, Data: []byte(value.Str(content))})
		}
	}
	return scratch, err
}
