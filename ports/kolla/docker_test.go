package main

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const (
	anImage    = `{"Id": "sha256:1", "Config": {"Labels": {"inherited": "1"}}}`
	aContainer = `{"Name": "/c", "Image": "sha256:1", "Path": "init", "Args": ["x"], "State": {"Status": "running", "Running": true},
		"Config": {"Image": "i", "Cmd": ["x"], "Env": ["A=1", "KOLLA_CONFIG_STRATEGY=COPY_ALWAYS"], "Labels": {"inherited": "1"}},
		"HostConfig": {"IpcMode": "private", "PidMode": "", "Privileged": false, "CapAdd": null, "Memory": 0}}`
)

func TestDifference(t *testing.T) {
	for options, want := range map[string]string{
		`"environment": {"A": 1}, "labels": {"inherited": 1}, "command": "init x", "volumes": [""], "tty": true`: "",

		`"image": "other"`:                  "Image",
		`"command": "y"`:                    "Cmd",
		`"volumes": ["a:/b"]`:               "Volumes",
		`"labels": {"inherited": 2}`:        "Labels",
		`"environment": {"B": null}`:        "Env",
		`"privileged": true`:                "Privileged",
		`"ipc_mode": "host"`:                "IpcMode",
		`"security_opt": ["a"]`:             "SecurityOpt",
		`"cap_add": ["A"]`:                  "CapAdd",
		`"dimensions": {"mem_limit": "1g"}`: "Memory",
		`"dimensions": {"mem_limit": "x"}`:  "the dimension mem_limit: 'x' is not a whole number, with or without k, m or g",
		`"dimensions": {"zz": 1}`:           "Unsupported dimensions: zz",
		`"command": "a 'b"`:                 "the command ends inside quotes or with a backslash",
	} {
		given := value.NewDict("name", "c", "image", "i")
		given.Update(asDict(parse("{" + options + "}")))
		spec, err := containerSpec(given)
		if got := outcome(difference(parse(aContainer), parse(anImage), spec, "running"), err); got != want {
			t.Errorf("%s gave %q", options, got)
		}
	}
}

func TestSplitting(t *testing.T) {
	words, err := splitCommand(`bash -c 'a "b" \c' "d\"\e" f\ g ''`)
	if got := fmt.Sprintf("%q", words); err != nil || got != `["bash" "-c" "a \"b\" \\c" "d\"\\e" "f g" ""]` {
		t.Errorf("got %s, %v", got, err)
	}
	for image, want := range map[string]string{"h:5000/a": "h:5000/a latest", "h:5000/a:1": "h:5000/a 1", "a@sha256:f": "a sha256:f"} {
		if repository, tag := splitImage(image); repository+" "+tag != want {
			t.Errorf("%s gave %s and %s", image, repository, tag)
		}
	}
}

func frame(stream byte, data string) string {
	return string(binary.BigEndian.AppendUint32([]byte{stream, 0, 0, 0}, uint32(len(data)))) + data
}

// These need a container that runs, so the answers are made up, in the forms of the Engine API's specification.
func TestRunningContainers(t *testing.T) {
	const recreate = "POST /containers/c/stop?t=10, DELETE /containers/c?force=true, POST /containers/create?name=c, POST /containers/c/start"
	const exec = "/exec, POST /exec/e/start"
	for _, c := range []struct{ module, options, changes, want string }{
		{"kolla_docker", `"action": "start_container"`, "", "{'changed': False, 'result': False}"},
		{"kolla_docker", `"action": "start_container", "privileged": true`, recreate, "{'changed': True, 'result': False}"},
		{"kolla_docker", `"action": "start_container", "detach": false, "remove_on_exit": true`,
			"POST /containers/c/wait, DELETE /containers/c?force=true",
			"{'changed': True, 'result': False, 'rc': 2, 'stdout': 'out', 'stderr': 'err'} Container exited with non-zero return code 2"},
		{"kolla_docker", `"action": "stop_container"`, "POST /containers/c/stop?t=10", "{'changed': True, 'result': False}"},
		{"kolla_docker", `"action": "recreate_or_restart_container", "common_options": {"environment": {"KOLLA_CONFIG_STRATEGY": "COPY_ALWAYS"}}`,
			"POST /containers/c/stop?t=10, POST /containers/c/start", "{'changed': True, 'result': False}"},
		{"kolla_docker", `"action": "recreate_or_restart_container", "environment": {"KOLLA_CONFIG_STRATEGY": "COPY_ONCE"}`,
			recreate, "{'changed': True, 'result': False}"},
		{"kolla_docker", `"action": "compare_container"`, "POST /containers/c" + exec, "{'changed': True, 'result': True}"},
		{"kolla_container_facts", `"name": ["c"]`, "", "{'changed': False, '_containers': [{'Names': ['/c']}], 'c': {'Names': ['/c']}}"},
		{"kolla_toolbox", `"module_name": "ping"`, "POST /containers/kolla_toolbox" + exec, "{'ping': 'pong'}"},
	} {
		answers := map[string]string{
			"/containers/c/json": aContainer, "/images/i/json": anImage, "/containers/json": `[{"Names": ["/c"]}, {"Names": ["/d"]}]`,
			"/containers/c/wait": `{"StatusCode": 2}`, "/containers/c/logs?stdout=true&stderr=true": frame(1, "o") + frame(2, "err") + frame(1, "ut"),
			"/containers/kolla_toolbox/json": `{"Name": "/kolla_toolbox", "State": {"Running": true}}`,
			"/containers/c/exec":             `{"Id": "e"}`, "/containers/kolla_toolbox/exec": `{"Id": "e"}`, "/exec/e/json": `{"ExitCode": 1}`,
			"/exec/e/start": frame(2, "a warning") + frame(1, `{"plays": [{"tasks": [{"hosts": {"localhost": {"ping": "pong", "_ansible_no_log": false}}}]}]}`),
		}
		var changes []string
		options := value.NewDict("name", "c", "image", "i", "state", "running", "detach", true, "graceful_timeout", int64(10))
		options.Update(asDict(parse("{" + c.options + "}")))
		result, err := plugintest.Host(func(op protocol.Op) protocol.Result {
			if op.Op != protocol.OpHTTP {
				return protocol.Result{}
			}
			path := strings.TrimPrefix(op.HTTP.URL, "http://localhost")
			if op.HTTP.Method != "GET" {
				changes = append(changes, op.HTTP.Method+" "+path)
			}
			return protocol.Result{HTTP: &protocol.HTTPResponse{Status: 200}, Data: []byte(answers[path])}
		}).Module(c.module, options)
		got := value.Repr(result)
		if err != nil {
			got += " " + err.Error()
		}
		if got != c.want || strings.Join(changes, ", ") != c.changes {
			t.Errorf("%s gave %s after %q", c.options, got, changes)
		}
	}
}

func TestOutputThatIsCutShort(t *testing.T) {
	for _, length := range []int{3, 9} {
		if _, _, err := demultiplex([]byte(frame(1, "text")[:length])); err == nil {
			t.Errorf("%d bytes passed", length)
		}
	}
}

func TestToolboxCommand(t *testing.T) {
	argv, err := toolboxCommand(asDict(parse(`{"module_name": "m", "module_args": {"a": "it's", "b": [1]}, "module_extra_vars": "x=y"}`)))
	want := `ansible|localhost|-m|m|-a|a={{kolla_toolbox_arg0}} b={{kolla_toolbox_arg1}}|--extra-vars|x=y|--extra-vars|{"kolla_toolbox_arg0":"it's","kolla_toolbox_arg1":[1]}`
	if got := outcome(strings.Join(argv, "|"), err); got != want {
		t.Errorf("got %s", got)
	}
}
