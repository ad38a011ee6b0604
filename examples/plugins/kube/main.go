// Kube is a module that runs kubectl. It puts the verb before the flags, so that a grant can tell get from delete.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func init() { plugin.Module("kube", kube) }

func main() {}

func kube(t *plugin.Task) error {
	t.Set("changed", false)
	state := t.String("state")
	if state == "present" || state == "latest" || state == "reloaded" {
		return apply(t)
	}
	if len(t.Strings("filename")) == 0 && t.String("resource") == "" {
		return errors.New("resource required without filename")
	}
	if state == "exists" || !t.Bool("force") {
		listed, err := t.Query(command(t, "get", selection(t, "--all-namespaces"), "--no-headers")...)
		if err != nil {
			return err
		}
		exists := listed.RC == 0 && len(listed.Stdout) > 0
		if state == "exists" {
			t.Set("msg", value.Str(exists))
			return nil
		} else if !exists {
			t.Set("msg", "success: ")
			return nil
		}
	}
	words := selection(t, "--all")
	if t.Bool("force") && len(t.Strings("filename")) == 0 {
		words = append(words, "--ignore-not-found")
	}
	if state == "stopped" {
		return run(t, command(t, "stop", words))
	}
	return run(t, command(t, "delete", words))
}

func apply(t *plugin.Task) error {
	if len(t.Strings("filename")) == 0 {
		if t.String("state") == "present" {
			return errors.New("filename required to create")
		}
		return errors.New("filename required to reload")
	}
	words := []string{"--force"}
	if t.Bool("wait") {
		words = append(words, "--wait")
	}
	return run(t, command(t, "apply", words, selection(t, "")...))
}

// selection names what to act on: the files, or else resources of one kind.
func selection(t *plugin.Task, allFlag string) []string {
	if files := t.Strings("filename"); len(files) > 0 {
		for i := range files {
			files[i] = strings.TrimSpace(files[i])
		}
		words := []string{"--filename=" + strings.Join(files, ",")}
		if t.Bool("recursive") {
			words = append(words, "--recursive=True")
		}
		return words
	}
	words := []string{t.String("resource")}
	if name := t.String("name"); name != "" {
		words = append(words, name)
	}
	if label := t.String("label"); label != "" {
		words = append(words, "--selector="+label)
	}
	if t.Bool("all") {
		words = append(words, allFlag)
	}
	return words
}

// command puts the verb before every flag, so that a grant can tell get from delete.
func command(t *plugin.Task, verb string, words []string, more ...string) []string {
	argv := []string{cmp.Or(t.String("kubectl"), "kubectl"), verb}
	for _, option := range []string{"server", "kubeconfig", "namespace"} {
		if text := t.String(option); text != "" {
			argv = append(argv, "--"+option+"="+text)
		}
	}
	if t.Int("log_level") != 0 {
		argv = append(argv, "--v="+t.String("log_level"))
	}
	return slices.Concat(argv, words, more)
}

func run(t *plugin.Task, argv []string) error {
	ran, err := t.Run(argv...)
	if err != nil {
		return err
	}
	if ran.RC != 0 {
		return fmt.Errorf("error running kubectl (%s) command (rc=%d), out='%s', err='%s'",
			strings.Join(argv, " "), ran.RC, ran.Stdout, ran.Stderr)
	}
	t.Set("msg", "success: "+strings.ReplaceAll(strings.TrimSuffix(string(ran.Stdout), "\n"), "\n", " "))
	return nil
}
