package main

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/wasible/wasible/sdk/value"
)

func (j *job) path() string { return resource("containers", j.name) }

func (j *job) existing() (value.Value, error) {
	container, err := j.docker.container(j.name)
	if err == nil && container == nil {
		err = errors.New("No such container: " + j.name)
	}
	return container, err
}

func (j *job) ifPresent(act func() error) error {
	if container, err := j.docker.container(j.name); container == nil {
		return err
	}
	return act()
}

func (j *job) getState() error {
	container, err := j.existing()
	j.Result = asDict(at(container, "State"))
	return err
}

func (j *job) getEnv() error {
	container, err := j.existing()
	j.Result = environmentOf(container)
	return err
}

func (j *job) stop() error {
	patient := j.docker
	if patient.timeout > 0 {
		patient.timeout += j.Int("graceful_timeout")
	}
	_, err := patient.send("POST", fmt.Sprint(j.path(), "/stop?t=", j.Int("graceful_timeout")), nil)
	return err
}

func (j *job) remove() error { return j.change("DELETE", j.path()+"?force=true", nil) }

func (j *job) stopAndRemove() error {
	if err := j.stop(); err != nil {
		return err
	}
	return j.remove()
}

func (j *job) stopContainer() error {
	container, err := j.docker.container(j.name)
	switch {
	case err == nil && container == nil && !j.Bool("ignore_missing"):
		return errors.New("No such container: " + j.name + " to stop")
	case !isRunning(container):
		return err
	}
	j.Changed()
	return j.stop()
}

func isRunning(container value.Value) bool { return at(container, "State", "Running") == true }

func (j *job) restart() error {
	if _, err := j.existing(); err != nil {
		return err
	}
	if err := j.stop(); err != nil {
		return err
	}
	return j.change("POST", j.path()+"/start", nil)
}

// recreateOrRestart makes a container take up its configuration, which one with
// COPY_ALWAYS does at each start and one with COPY_ONCE only at its first.
func (j *job) recreateOrRestart() error {
	container, differs, err := j.inspect()
	if err != nil {
		return err
	}
	j.Changed()
	switch strategy := at(j.Options, "environment", "KOLLA_CONFIG_STRATEGY"); {
	case differs || strategy == "COPY_ONCE":
		return j.launch(container, true)
	case strategy == "COPY_ALWAYS":
		return j.restart()
	}
	return nil
}

func (j *job) start() error {
	container, differs, err := j.inspect()
	if err != nil {
		return err
	}
	return j.launch(container, differs)
}

// launch starts the container, or a new one in its place.
func (j *job) launch(container value.Value, replace bool) error {
	if replace {
		if err := j.create(container != nil); err != nil {
			return err
		}
	}
	if replace || !isRunning(container) {
		if err := j.change("POST", j.path()+"/start", nil); err != nil {
			return err
		}
	}
	if j.Bool("detach") {
		return nil
	}
	return j.wait()
}

// create keeps the old container until the new one's settings and image are at hand.
func (j *job) create(hasOld bool) error {
	spec, err := containerSpec(j.Options)
	if err == nil {
		err = j.ensureImage()
	}
	if err == nil && hasOld {
		err = j.stopAndRemove()
	}
	if err != nil {
		return err
	}
	return j.change("POST", "/containers/create?name="+url.QueryEscape(j.name), spec)
}

func (j *job) wait() error {
	ended, err := j.docker.withoutTimeout().call("POST", j.path()+"/wait", nil)
	if err != nil {
		return err
	}
	stdout, err := j.docker.send("GET", j.path()+"/logs?stdout=true&stderr=true", nil)
	var stderr []byte
	if err == nil && !j.Bool("tty") {
		stdout, stderr, err = demultiplex(stdout)
	}
	if err != nil {
		return err
	}
	rc := at(ended, "StatusCode")
	j.Result.Update(value.NewDict("rc", rc, "stdout", string(stdout), "stderr", string(stderr)))
	if j.Bool("remove_on_exit") {
		err = j.remove()
	}
	if rc != int64(0) {
		return errors.Join(fmt.Errorf("Container exited with non-zero return code %v", rc), err)
	}
	return err
}
