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

func TestAHandoverGetsNoMoreThanItsCaller(t *testing.T) {
	var lines bytes.Buffer
	s, host := withBuiltins(t, Options{Audit: audit.New(&lines)}), localTarget(t)
	dir := setScene(t, host)
	shell(t, host, dir, `printf '#!/bin/sh\ntouch %s/ran\necho {}' "$PWD" > app/own.fact && chmod +x app/own.fact`)
	hand := func(grant, module, options string, check bool) string {
		in := strings.NewReplacer("@", dir).Replace
		return value.Repr(s.run(t, `handover: ["*"], `+in(grant), in(onFile+`, response: '{"handover": {"module": "`+module+`", "options": {`+options+`}}}'`),
			catalog.Task{Host: "web.invalid", Target: host, Check: check}))
	}
	const (
		facts   = `"fact_path": "@/app", "gather_subset": "!all,!min,local"`
		byGrant = "plugin puppet (module puppet) handed the task over, so its grant must allow this too"
		looks   = `read: ["/**"], env: ["*"], vars: ["*"], controller: {env: ["*"], stat: ["/**"]}`
	)
	before := shell(t, host, dir, snapshot)
	wantText(t, hand(looks, "setup", facts, false), "setup was refused exec", "in wasible.lock", byGrant)
	wantText(t, hand(looks+`, shell: why`, "setup", facts, true), "setup was refused exec", "check mode")
	wantText(t, hand(looks, "synchronize", `"src": "@/app/", "dest": "@/copy"`, true), "synchronize was refused exec", "on the controller")
	wantText(t, hand(ownFile, "slurp", `"src": "@/private/key"`, false), "slurp was refused", byGrant)
	wantText(t, hand(`read: ["@/app/**"]`, "slurp", `"src": "@/app/key-link"`, false), "a link leads to")
	wantText(t, hand(ownFile, "blind", `"batches": [[{"op": "read", "path": "@/app/conf"}]]`, false), "(module blind) was refused read")
	wantText(t, hand(ownFile, "blind", `"response": "{\"value\": {\"ansible_facts\": {\"a\": 1}}}"`, false), `refused fact "a"`)
	if after := shell(t, host, dir, snapshot); after != before {
		t.Errorf("the target has changed:\n%s", after)
	}
	wantText(t, hand(ownFile, "slurp", `"src": "@/app/conf"`, false), "'content': 'Y29uZgo='")
	wantText(t, lines.String(), `"for":"puppet"`)
}
