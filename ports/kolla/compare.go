package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// inspect returns the container, and whether it is missing or not as the task describes it.
func (j *job) inspect() (container value.Value, differs bool, err error) {
	spec, err := containerSpec(j.Options)
	if err != nil {
		return nil, false, err
	}
	container, err = j.docker.container(j.name)
	if container == nil {
		return nil, true, err
	}
	image, err := j.docker.image(j.image)
	if err != nil {
		return nil, false, err
	}
	what := difference(container, image, spec, j.String("state"))
	if what != "" {
		j.Log(j.name + " differs in " + what)
	}
	return container, what != "", nil
}

func (j *job) compareContainer() error {
	_, differs, err := j.inspect()
	if err == nil && !differs {
		differs, err = j.hasStaleConfig()
	}
	j.Result.Update(value.NewDict("changed", differs, "result", differs))
	return err
}

// hasStaleConfig asks the container whether its files are still those that it would copy in.
func (j *job) hasStaleConfig() (bool, error) {
	const killed = 137
	ran, err := j.docker.exec(j.name, "root", []string{"/usr/local/bin/kolla_set_configs", "--check"}, nil)
	switch {
	case statusOf(err)/100 == 4: // it has stopped or gone
		return true, nil
	case err != nil:
		return false, err
	case ran.rc == 0 || ran.rc == 1 || ran.rc == killed:
		return ran.rc != 0, nil
	}
	return false, fmt.Errorf("kolla_set_configs --check gave status %d in %s: %s%s", ran.rc, j.name, ran.stdout, ran.stderr)
}

func (j *job) compareImage() error {
	container, err := j.docker.container(j.name)
	var image value.Value
	if container != nil {
		image, err = j.docker.image(j.image)
	}
	j.Set("result", hasOtherImage(container, image, j.image))
	return err
}

func hasOtherImage(container, image value.Value, name string) bool {
	return image == nil || at(container, "Image") != at(image, "Id") || at(container, "Config", "Image") != name
}

// difference names the first way in which a container departs from a spec, or is empty.
func difference(container, image value.Value, spec *value.Dict, state string) string {
	command := slices.Concat([]string{text(at(container, "Path"))}, texts(at(container, "Args")))
	switch wanted := texts(spec.At("Cmd")); {
	case hasOtherImage(container, image, text(spec.At("Image"))):
		return "Image"
	case wanted != nil && !slices.Equal(wanted, command) && !slices.Equal(wanted, texts(at(container, "Config", "Cmd"))):
		return "Cmd"
	case !maps.Equal(setOf(keys(at(container, "Config", "Volumes"))), setOf(keys(spec.At("Volumes")))):
		return "Volumes"
	case !hasLabels(asDict(at(container, "Config", "Labels")), asDict(spec.At("Labels")), asDict(at(image, "Config", "Labels"))):
		return "Labels"
	}
	environment := setOf(texts(at(container, "Config", "Env")))
	for _, pair := range texts(spec.At("Env")) {
		if !environment[pair] && !strings.HasPrefix(pair, "KOLLA_SERVICE_NAME=") {
			return "Env"
		}
	}
	what := hostDifference(asDict(at(container, "HostConfig")), asDict(spec.At("HostConfig")))
	if what == "" && at(container, "State", "Status") != state {
		return "State"
	}
	return what
}

func hostDifference(has, wants *value.Dict) string {
	fields := append(slices.Sorted(maps.Values(dimensionFields)), "Privileged", "PidMode", "CapAdd", "Binds", "VolumesFrom")
	// The daemon fills these in by itself.
	if wants.At("IpcMode") != "" {
		fields = append(fields, "IpcMode")
	}
	if wants.At("IpcMode") != "host" && wants.At("PidMode") != "host" && wants.At("Privileged") != true {
		fields = append(fields, "SecurityOpt")
	}
	for _, field := range fields {
		if field == "MemorySwap" && !wants.Has(field) && wants.Has("Memory") {
			continue // it follows from Memory
		}
		if !sameSetting(has.At(field), wants.At(field)) {
			return field
		}
	}
	return ""
}

// sameSetting takes all empty values as one, and a list in any order.
func sameSetting(a, b value.Value) bool {
	covers := func(all, some []value.Value) bool {
		return !slices.ContainsFunc(some, func(x value.Value) bool {
			return !slices.ContainsFunc(all, func(y value.Value) bool { return value.Equal(x, y) })
		})
	}
	if len(items(a)) > 0 {
		return covers(items(a), items(b)) && covers(items(b), items(a))
	}
	return !value.Truthy(a) && !value.Truthy(b) || value.Equal(a, b)
}

// hasLabels passes over the labels that come from the image, unless the task sets them.
func hasLabels(has, wants, inherited *value.Dict) bool {
	own := has.Clone()
	for name := range inherited.All() {
		if !wants.Has(name) {
			own.Delete(name)
		}
	}
	return value.Equal(own, wants)
}

func environmentOf(container value.Value) *value.Dict {
	environment := &value.Dict{}
	for _, pair := range texts(at(container, "Config", "Env")) {
		name, v, _ := strings.Cut(pair, "=")
		environment.Set(name, v)
	}
	return environment
}

func keys(v value.Value) []string { return texts(value.NewList(asDict(v).Keys()...)) }

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
