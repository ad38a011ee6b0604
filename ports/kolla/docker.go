package main

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A job is one task of kolla_docker.
type job struct {
	*plugin.Task
	docker      engine
	name, image string
}

var actions = map[string]func(*job) error{
	"compare_container":             (*job).compareContainer,
	"compare_image":                 (*job).compareImage,
	"create_volume":                 (*job).createVolume,
	"ensure_image":                  (*job).ensureImage,
	"get_container_env":             (*job).getEnv,
	"get_container_state":           (*job).getState,
	"pull_image":                    (*job).pull,
	"recreate_or_restart_container": (*job).recreateOrRestart,
	"remove_container":              func(j *job) error { return j.ifPresent(j.remove) },
	"remove_image":                  func(j *job) error { return j.discard("images", j.image) },
	"remove_volume":                 func(j *job) error { return j.discard("volumes", j.name) },
	"restart_container":             (*job).restart,
	"start_container":               (*job).start,
	"stop_container":                (*job).stopContainer,
	"stop_and_remove_container":     func(j *job) error { return j.ifPresent(j.stopAndRemove) },
}

func kollaDocker(t *plugin.Task) error {
	applyCommonOptions(t.Options)
	action := actions[t.String("action")]
	if action == nil {
		return errors.New("there is no action " + t.String("action"))
	}
	t.Result.Update(value.NewDict("changed", false, "result", false))
	return action(&job{Task: t, docker: newEngine(t, t.Int("client_timeout")), name: t.String("name"), image: t.String("image")})
}

func applyCommonOptions(options *value.Dict) {
	common := asDict(options.At("common_options"))
	environment := asDict(common.At("environment")).Clone()
	environment.Update(asDict(options.At("environment")))
	options.Set("environment", environment)
	for name, v := range common.All() {
		if options.At(name) == nil {
			options.Set(name, v)
		}
	}
}

func (j *job) createVolume() error {
	if found, err := j.docker.find(resource("volumes", j.name)); found != nil || err != nil {
		return err
	}
	return j.change("POST", "/volumes/create", value.NewDict("Name", j.name, "Driver", "local"))
}

func (j *job) discard(kind, name string) error {
	err := j.change("DELETE", resource(kind, name), nil)
	if statusOf(err) == 404 {
		return nil
	}
	return err
}

// change makes a request that changes something if it succeeds.
func (j *job) change(method, path string, body value.Value) error {
	_, err := j.docker.send(method, path, body)
	if err == nil {
		j.Changed()
	}
	return err
}

func (j *job) ensureImage() error {
	if found, err := j.docker.image(j.image); found != nil || err != nil {
		return err
	}
	return j.pull()
}

func (j *job) pull() error {
	before, err := j.docker.image(j.image)
	if err != nil {
		return err
	}
	puller := j.docker.withoutTimeout()
	if user := j.String("auth_username"); user != "" {
		login, err := protocol.AppendValue(nil, value.NewDict("username", user, "password", j.String("auth_password"),
			"email", j.String("auth_email"), "serveraddress", j.String("auth_registry")))
		if err != nil {
			return err
		}
		puller.headers = []protocol.Header{{Name: "X-Registry-Auth", Value: base64.URLEncoding.EncodeToString(login)}}
	}
	repository, tag := splitImage(j.image)
	progress, err := puller.send("POST", "/images/create?"+url.Values{"fromImage": {repository}, "tag": {tag}}.Encode(), nil)
	// Once the daemon has begun to answer, it can report a failure only as a line of progress.
	for line := range bytes.Lines(progress) {
		if event, _ := protocol.ParseValue(bytes.TrimSpace(line)); at(event, "error") != nil {
			err = errors.New("Unknown error message: " + text(at(event, "error")))
		}
	}
	if statusOf(err) == 404 || err != nil && (strings.HasSuffix(err.Error(), "not found") || strings.HasSuffix(err.Error(), "manifest unknown")) {
		return fmt.Errorf("The requested image does not exist: %s:%s (%w)", repository, tag, err)
	} else if err != nil {
		return err
	}
	after, err := j.docker.image(j.image)
	if err == nil && at(after, "Id") != at(before, "Id") {
		j.Changed()
	}
	return err
}

// splitImage returns a repository, and its tag or digest.
func splitImage(image string) (repository, tag string) {
	if repository, digest, ok := strings.Cut(image, "@"); ok {
		return repository, digest
	}
	if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
		return image[:colon], image[colon+1:]
	}
	return image, "latest"
}

func containerFacts(t *plugin.Task) error {
	running, err := newEngine(t, 60).call("GET", "/containers/json", nil)
	if err != nil {
		return err
	}
	wanted, listed := setOf(t.Strings("name")), &value.List{}
	t.Result.Update(value.NewDict("changed", false, "_containers", listed))
	for _, container := range items(running) {
		for _, name := range texts(at(container, "Names")) {
			name = strings.TrimPrefix(name, "/")
			if len(wanted) == 0 || wanted[name] {
				listed.Items = append(listed.Items, container)
				t.Set(name, container)
			}
		}
	}
	return nil
}
