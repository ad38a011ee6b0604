package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"net/url"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const dockerSocket = "/var/run/docker.sock"

// An engine is a client of the Docker Engine API on the target.
type engine struct {
	host    *plugin.Host
	base    string
	timeout int // seconds; 0 is no limit
	headers []protocol.Header
}

func newEngine(t *plugin.Task, timeout int) engine {
	e := engine{host: &t.Host, base: "http://localhost", timeout: timeout}
	// The daemon takes a path without a version as one of its newest.
	if version := t.String("api_version"); version != "auto" && version != "" {
		e.base += "/v" + url.PathEscape(version)
	}
	return e
}

func (e engine) withoutTimeout() engine {
	e.timeout = 0
	return e
}

type engineError struct {
	status  int
	message string
}

func (e *engineError) Error() string {
	return fmt.Sprintf("Docker answered %d: %s", e.status, e.message)
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	if refusal, ok := errors.AsType[*engineError](err); ok {
		return refusal.status
	}
	return 0
}

// resource is the path of a container, image, volume or exec.
func resource(kind, name string) string { return "/" + kind + "/" + url.PathEscape(name) }

// send makes a request, with a JSON body unless that is nil, and returns the answer's.
func (e engine) send(method, path string, body value.Value) ([]byte, error) {
	request := &protocol.HTTPRequest{URL: e.base + path, Method: method, Socket: dockerSocket, NoProxy: true, Headers: e.headers}
	op := protocol.Op{Op: protocol.OpHTTP, HTTP: request, Timeout: float64(e.timeout)}
	if body != nil {
		var err error
		if op.Data, err = protocol.AppendValue(nil, body); err != nil {
			return nil, err
		}
		request.Headers = append(request.Headers, protocol.Header{Name: "Content-Type", Value: "application/json"})
	}
	answer, err := e.host.One(op)
	if err != nil {
		return nil, fmt.Errorf("cannot reach Docker at %s: %w", dockerSocket, err)
	}
	// 304 says that a container was already started or stopped.
	if status := answer.HTTP.Status; status >= 300 && status != 304 {
		detail, _ := protocol.ParseValue(answer.Data)
		return nil, &engineError{status, cmp.Or(text(at(detail, "message")), string(answer.Data), answer.HTTP.Reason)}
	}
	return answer.Data, nil
}

// call is send for an answer in JSON.
func (e engine) call(method, path string, body value.Value) (value.Value, error) {
	data, err := e.send(method, path, body)
	if err != nil {
		return nil, err
	}
	return protocol.ParseValue(bytes.TrimSpace(data))
}

// find gives nil for what does not exist.
func (e engine) find(path string) (value.Value, error) {
	found, err := e.call("GET", path, nil)
	if statusOf(err) == 404 {
		return nil, nil
	}
	return found, err
}

func (e engine) image(name string) (value.Value, error) {
	if name == "" {
		return nil, errors.New("this action needs the option image")
	}
	return e.find(resource("images", name) + "/json")
}

// container goes by name alone, where the daemon would also take the start of another's ID.
func (e engine) container(name string) (value.Value, error) {
	found, err := e.find(resource("containers", name) + "/json")
	if at(found, "Name") != "/"+name {
		return nil, err
	}
	return found, nil
}

type execution struct {
	rc             int64
	stdout, stderr []byte
}

func (e engine) exec(container, user string, argv, env []string) (*execution, error) {
	created, err := e.call("POST", resource("containers", container)+"/exec", value.NewDict(
		"Cmd", value.Strings(argv), "Env", value.Strings(env), "User", user, "AttachStdout", true, "AttachStderr", true))
	if err != nil {
		return nil, err
	}
	path := resource("exec", text(at(created, "Id")))
	stream, err := e.send("POST", path+"/start", value.NewDict("Detach", false, "Tty", false))
	if err != nil {
		return nil, err
	}
	state, err := e.call("GET", path+"/json", nil)
	if err != nil {
		return nil, err
	}
	rc, ended := at(state, "ExitCode").(int64)
	if !ended {
		return nil, fmt.Errorf("%s has not ended in the container %s", argv[0], container)
	}
	stdout, stderr, err := demultiplex(stream)
	return &execution{rc, stdout, stderr}, err
}

// demultiplex splits the output of a process without a terminal. Each frame
// starts with eight bytes: its stream's number, three zeros and its length.
func demultiplex(stream []byte) (stdout, stderr []byte, err error) {
	for len(stream) > 0 {
		if len(stream) < 8 || int64(binary.BigEndian.Uint32(stream[4:])) > int64(len(stream)-8) {
			return nil, nil, errors.New("the container's output was cut short")
		}
		end := 8 + binary.BigEndian.Uint32(stream[4:])
		if stream[0] <= 1 { // 0, the input, is echoed to stdout
			stdout = append(stdout, stream[8:end]...)
		} else {
			stderr = append(stderr, stream[8:end]...)
		}
		stream = stream[end:]
	}
	return stdout, stderr, nil
}
