package main

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func TestKube(t *testing.T) {
	files := value.NewList("a", " b")
	for _, c := range []struct {
		options   *value.Dict
		rc        int
		ran, says string
	}{
		{value.NewDict("state", "latest", "filename", files, "name", "n", "wait", true, "namespace", "ns", "log_level", int64(2), "kubectl", "/k"), 0,
			"/k apply --namespace=ns --v=2 --force --wait --filename=a,b;", "success: x y"},
		{value.NewDict("state", "present", "filename", files), 3, "kubectl apply --force --filename=a,b;",
			"error running kubectl (kubectl apply --force --filename=a,b) command (rc=3), out='x\ny\n', err=''"},
		{value.NewDict("state", "present", "resource", "r"), 0, "", "filename required to create"},
		{value.NewDict("state", "absent"), 0, "", "resource required without filename"},
		{value.NewDict("state", "absent", "resource", "r"), 1, "kubectl get r --no-headers;", "success: "},
		{value.NewDict("state", "absent", "resource", "r", "all", true), 0,
			"kubectl get r --all-namespaces --no-headers;kubectl delete r --all;", "success: x y"},
		{value.NewDict("state", "stopped", "resource", "r", "name", "n", "label", "l", "force", true), 0,
			"kubectl stop r n --selector=l --ignore-not-found;", "success: x y"},
		{value.NewDict("state", "exists", "filename", files, "recursive", true, "force", true), 0,
			"kubectl get --filename=a,b --recursive=True --no-headers;", "True"},
		{value.NewDict("state", "exists", "resource", "r"), 1, "kubectl get r --no-headers;", "False"},
	} {
		ran := ""
		result, err := plugintest.Host(func(op protocol.Op) protocol.Result {
			ran += strings.Join(op.Argv, " ") + ";"
			return protocol.Result{RC: c.rc, Stdout: []byte("x\ny\n")}
		}).Module("kube", c.options)
		says := result.At("msg")
		if err != nil {
			says = err.Error()
		}
		if ran != c.ran || says != c.says || result.At("changed") == true {
			t.Errorf("%s ran %q and said %q", value.Repr(c.options), ran, says)
		}
	}
}
