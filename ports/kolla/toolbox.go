package main

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const toolboxName = "kolla_toolbox"

func toolbox(t *plugin.Task) error {
	argv, err := toolboxCommand(t.Options)
	if err != nil {
		return err
	}
	docker := newEngine(t, t.Int("timeout"))
	if container, err := docker.container(toolboxName); err != nil {
		return err
	} else if !isRunning(container) {
		return errors.New(toolboxName + " container is not running.")
	}
	ran, err := docker.exec(toolboxName, t.String("user"), argv,
		[]string{"ANSIBLE_STDOUT_CALLBACK=json", "ANSIBLE_LOAD_CALLBACK_PLUGINS=True"})
	if err != nil {
		return err
	}
	report, _ := protocol.ParseValue(bytes.TrimSpace(ran.stdout))
	for _, play := range items(at(report, "plays")) {
		for _, task := range items(at(play, "tasks")) {
			if result, ok := at(task, "hosts", "localhost").(*value.Dict); ok {
				for name, v := range result.All() {
					if !strings.HasPrefix(text(name), "_ansible_") {
						t.Set(text(name), v)
					}
				}
				return nil
			}
		}
	}
	return fmt.Errorf("Can not parse the inner module output: %s%s", ran.stdout, ran.stderr)
}

// toolboxCommand passes each option of a dict as a variable, so that it needs no quoting and keeps its type.
func toolboxCommand(options *value.Dict) ([]string, error) {
	argv := []string{"ansible", "localhost", "-m", text(options.At("module_name"))}
	args, carried := options.At("module_args"), &value.Dict{}
	if dict, ok := args.(*value.Dict); ok {
		var pairs []string
		for name, v := range dict.All() {
			variable := fmt.Sprint("kolla_toolbox_arg", len(pairs))
			carried.Set(variable, v)
			pairs = append(pairs, text(name)+"={{"+variable+"}}")
		}
		args = strings.Join(pairs, " ")
	}
	if text(args) != "" {
		argv = append(argv, "-a", text(args))
	}
	for _, vars := range []value.Value{options.At("module_extra_vars"), carried} {
		if line, isText := vars.(string); isText && line != "" {
			argv = append(argv, "--extra-vars", line)
		} else if value.Truthy(vars) {
			encoded, err := protocol.AppendValue(nil, vars)
			if err != nil {
				return nil, err
			}
			argv = append(argv, "--extra-vars", string(encoded))
		}
	}
	return argv, nil
}
