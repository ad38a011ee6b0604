package sandbox

import (
	"bytes"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/remote"
	"github.com/wasible/wasible/plugins"
	"github.com/wasible/wasible/sdk/value"
)

// withBuiltins has the puppet and the packs.
func withBuiltins(t *testing.T, options Options) stage {
	options.CacheDir, options.Pool = scratch, remote.NewPool(remote.Options{})
	t.Cleanup(options.Pool.Close)
	s := emptyStage(t, plugins.Packs(), options)
	if err := s.AddFile(must(puppetFiles())["direct"]); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAHandoverLendsOnlyTheTarget(t *testing.T) {
	var lines bytes.Buffer
	s, host := withBuiltins(t, Options{Audit: audit.New(&lines)}), localTarget(t)
	dir := setScene(t, host)
	shell(t, host, dir, `printf '#!/bin/sh\ntouch %s/ran\necho {}' "$PWD" > app/own.fact && chmod +x app/own.fact && mkdir templates && touch templates/page.j2`)
	hand := func(grant, module, options string, check bool) string {
		in := strings.NewReplacer("@", dir).Replace
		task := `src: page.j2, dest: "@/out", response: '{"handover": {"module": "` + module + `", "options": {` + options + `}}}'`
		return value.Repr(s.run(t, `handover: ["*"], `+grant, in(task),
			catalog.Task{Host: "web.invalid", Target: host, Controller: project(dir), Dir: dir, Check: check}))
	}
	const (
		facts   = `"fact_path": "@/app", "gather_subset": "!all,!min,local"`
		page    = `"src": "page.j2", "dest": "@/page"`
		byGrant = "plugin puppet (module puppet) handed the task over, so its grant must allow this too"
	)
	before := shell(t, host, dir, snapshot)
	for _, grant := range []string{``, `shell: why`} {
		wantText(t, hand(grant, "setup", facts, true), "setup was refused exec", "check mode") // its touch, that is
	}
	for _, check := range []bool{false, true} {
		wantText(t, hand(`controller: {stat: ["/**"]}`, "synchronize", `"src": "@/app/", "dest": "@/copy"`, check),
			"synchronize was refused exec", "on the controller", byGrant)
	}
	wantText(t, hand(``, "fetch", `"src": "@/app/conf", "dest": "@/out", "flat": true`, false), "fetch was refused save", byGrant)
	wantText(t, hand(`save: [src]`, "template", page, false), "template was refused render", byGrant)
	wantText(t, hand(``, "blind", `"batches": [[{"op": "read", "path": "@/app/conf"}]]`, false), "(module blind) was refused read")
	wantText(t, hand(``, "blind", `"response": "{\"value\": {\"ansible_facts\": {\"a\": 1}}}"`, false), `refused fact "a"`)
	wantText(t, hand(``, "template", page, true), "'changed': True")
	if after := shell(t, host, dir, snapshot); after != before {
		t.Errorf("the target has changed:\n%s", after)
	}
	wantText(t, hand(``, "slurp", `"src": "@/app/conf"`, false), "'content': 'Y29uZgo='")
	wantText(t, hand(``, "command", `"cmd": "echo lent"`, false), "'stdout': 'lent'")
	wantText(t, hand(``, "template", page, false), "'changed': True")
	wantText(t, shell(t, host, dir, "cat page"), "page.j2 for")
	wantText(t, lines.String(), `"for":"puppet"`)
}
