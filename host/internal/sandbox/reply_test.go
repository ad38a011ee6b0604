package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// largeVariables counts the reads of its variable x, which has 300 KB.
type largeVariables struct {
	project
	reads *int
}

func (c largeVariables) Var(_, name string) (value.Value, bool, error) {
	if name != "x" {
		return nil, false, nil
	}
	*c.reads++
	return value.NewDict("text", strings.Repeat("x", 300_000)), true, nil
}

// budgetTarget notes the budget of each trip, and prints 1000 bytes for each operation.
type budgetTarget struct {
	target.Target
	budgets []int64
}

func (b *budgetTarget) Do(_ context.Context, ops []target.Op) (results []protocol.Result, _ error) {
	b.budgets = append(b.budgets, ops[0].Budget)
	for range ops {
		results = append(results, protocol.Result{Stdout: make([]byte, 1000)})
	}
	return results, nil
}

func TestAReplyIsBoundedAsItGrows(t *testing.T) {
	s := withBuiltins(t, Options{Limits: Limits{Output: 1 << 20, Memory: 64 << 20}})
	reads := 0
	result := s.run(t, `vars: [x]`, `batches: [[`+strings.Repeat(`{op: var, name: x},`, 400)+`]]`, catalog.Task{Controller: largeVariables{reads: &reads}})
	if wantText(t, result.At("msg"), "past its output limit"); reads != 4 {
		t.Errorf("the variable was read %d times", reads)
	}

	host := &budgetTarget{}
	s.run(t, `shell: why`, `batches: [[{op: exec, argv: [a]}, {op: log}, {op: exec, argv: [b]}], [{op: exec, argv: [c]}]]`, catalog.Task{Target: host})
	if got := fmt.Sprint(host.budgets); got != "[1048577 1047577 1048577]" {
		t.Errorf("the budgets were %s", got)
	}

	host.budgets = nil
	s.run(t, `read: ["/**"]`, `batches: [[{op: list, path: /a}, {op: glob, path: /a}, {op: stat, path: /a}]]`, catalog.Task{Target: host})
	if len(host.budgets) != 3 {
		t.Errorf("a list and a glob were not counted before the next operation: %v", host.budgets)
	}

	result = s.run(t, `shell: why`, `batches: [[{op: exec, argv: ["yes"]}]]`, catalog.Task{Target: localTarget(t)})
	wantText(t, result.At("msg"), "past its output limit")

	result = s.run(t, `filters: [product]`, `batches: [[{op: filter, name: product, args: [[1, 2, 3, 4, 5, 6, 7, 8]], options: {repeat: 6}}]]`, catalog.Task{})
	wantOutcome(t, resultsOf(t, result)[0], "limit of")
}

func TestAMessageIsBoundedBeforeItIsParsed(t *testing.T) {
	s := newStage(t, "direct", Options{Limits: Limits{Output: 1 << 20, Operations: 50}})
	// Parsing would end at the unknown field, with another message.
	wantText(t, s.run(t, ``, `batches: [[{unknown: 1}, `+strings.Repeat(`{},`, 50)+`]]`, catalog.Task{}).At("msg"), "limit of 50 host calls")
	wantText(t, s.run(t, ``, `response: '{"unknown": [`+strings.Repeat(`{},`, 40_000)+`1]}'`, catalog.Task{}).At("msg"), "limit of 65536 values")
	if result := s.run(t, ``, `response: '{"value": {"a": "\"`+strings.Repeat(`{},`, 40_000)+`"}}'`, catalog.Task{}); result.Has("failed") {
		t.Errorf("text was counted as values: %.200s", result.At("msg"))
	}
}

func TestTheAuditLogNamesSideEffects(t *testing.T) {
	var lines bytes.Buffer
	s, host := newStage(t, "direct", Options{Audit: audit.New(&lines)}), localTarget(t)
	dir := setScene(t, host)
	attempt{ownFile, onFile + `, backup: true, token: hunter2, validate: "echo hunter2 %s"`, `{op: read, path: "\u009b"},
		{op: write, path: "@/app/conf", data: x, mode: 0640, backup: true, validate: [echo, hunter2, "%s"]}`, ""}.play(t, s, host, dir)
	wantText(t, lines.String(), `"validate":["echo","********","%s"]`, `"mode":["0640"]`, `"backup":["`+dir+`/app/conf.`, `["\u009b"]`)
}

func TestAManifestHidesNothingFromTheAuditLog(t *testing.T) {
	var lines bytes.Buffer
	s := newStage(t, "direct", Options{Audit: audit.New(&lines)})
	must(s.Module("sly").Run(t.Context(), catalog.Task{Options: dict(`token: hunter2, batches: [[{op: exec, argv: [cat, /private/key, hunter2]}]]`)}))
	wantText(t, lines.String(), `["cat","/private/key","********"]`)
}
