package admin

import (
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/internal/shlex"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func waitForConnection(t *plugin.Task) error {
	start := time.Now()
	defer func() { t.Set("elapsed", int(time.Since(start).Seconds())) }()
	if err := sleep(t, float64(t.Int("delay"))); err != nil {
		return err
	}
	err := retryConnected(t, t.Int("timeout"), float64(t.Int("sleep")), func() error {
		_, err := t.One(protocol.Op{Op: protocol.OpGlob, Path: "/"})
		return err
	})
	if err != nil {
		return errors.New("timed out waiting for ping module test: " + err.Error())
	}
	return nil
}

// retryConnected logs in afresh and runs test, until that succeeds or timeout seconds have passed.
func retryConnected(t *plugin.Task, timeout int, pause float64, test func() error) error {
	deadline := time.Now().Add(time.Duration(timeout) * time.Second)
	for {
		_, err := t.One(protocol.Op{Op: protocol.OpReconnect, Timeout: max(time.Until(deadline).Seconds(), 1)})
		if err == nil {
			err = test()
		}
		if err == nil || time.Now().After(deadline) {
			return err
		}
		if err := sleep(t, pause); err != nil {
			return err
		}
	}
}

func reboot(t *plugin.Task) error {
	t.Result.Update(value.NewDict("changed", false, "elapsed", 0, "rebooted", false))
	connection, _ := t.Var("ansible_connection")
	if kind := fqcn.Base(value.Str(connection)); kind == "local" || kind == "chroot" {
		return errors.New("Running reboot with " + kind + " connection would reboot the control node.")
	}
	if t.Check {
		t.Result.Update(value.NewDict("changed", true, "rebooted", true))
		return nil
	}
	command, err := rebootCommand(t)
	if err != nil {
		return err
	}
	boot, err := shellOutput(t, t.String("boot_time_command"))
	if err != nil {
		return errors.New("reboot: failed to get host boot time info, " + err.Error())
	}
	start := time.Now()
	// An error here is the connection going down with the host.
	if done, err := t.Run("/bin/sh", "-c", command); err == nil && done.RC > 0 && done.RC < 128 {
		return errors.New("Reboot command failed. Error was: '" + strings.TrimSpace(string(done.Stdout)) + ", " + strings.TrimSpace(string(done.Stderr)) + "'")
	}
	t.Result.Update(value.NewDict("changed", true, "rebooted", true))
	defer func() { t.Set("elapsed", int(time.Since(start).Seconds())) }()
	if err := sleep(t, float64(t.Int("post_reboot_delay"))); err != nil {
		return err
	}
	return awaitBoot(t, boot)
}

func awaitBoot(t *plugin.Task, lastBoot string) error {
	timeout := t.Int("reboot_timeout")
	timedOut := func(what string) error {
		return errors.New("Timed out waiting for " + what + " (timeout=" + strconv.Itoa(timeout) + ")")
	}
	if retryConnected(t, timeout, 1, func() error {
		boot, err := shellOutput(t, t.String("boot_time_command"))
		if err == nil && (boot == "" || boot == lastBoot) {
			err = errors.New("the host has not gone down yet")
		}
		return err
	}) != nil {
		return timedOut("last boot time check")
	}
	if retryConnected(t, timeout, 1, func() error {
		_, err := shellOutput(t, t.String("test_command"))
		return err
	}) != nil {
		return timedOut("post-reboot test command")
	}
	return nil
}

func shellOutput(t *plugin.Task, line string) (string, error) {
	done, err := t.Run("/bin/sh", "-c", line)
	if err == nil && done.RC != 0 {
		err = errors.New("rc: " + strconv.Itoa(done.RC) + ", stdout: " + string(done.Stdout) + ", stderr: " + string(done.Stderr))
	}
	return strings.TrimSpace(string(done.Stdout)), err
}

// rebootCommand is a shell line, since the task's own arguments are shell text.
func rebootCommand(t *plugin.Task) (string, error) {
	program, arguments, _ := strings.Cut(t.String("reboot_command"), " ")
	if path.IsAbs(program) {
		return t.String("reboot_command"), nil
	}
	var found string
	s := survey.New(&t.Host)
	if err := s.Run(func() {
		if !t.Has("reboot_command") {
			program, arguments = "shutdown", "-r "+strconv.Itoa(max(t.Int("pre_reboot_delay"), 0)/60)+" "+shlex.Quote(t.String("msg"))
			if s.Exists("/etc/alpine-release") {
				program, arguments = "reboot", ""
			}
		}
		for _, dir := range slices.Backward(t.Strings("search_paths")) {
			if file := path.Join(dir, program); s.Exists(survey.Literal(file)) {
				found = file
			}
		}
	}); err != nil {
		return "", err
	}
	if found == "" {
		return "", errors.New(`Unable to find command "` + program + `" in search paths: ` + value.Repr(t.Options.At("search_paths")))
	}
	return shlex.Quote(found) + " " + arguments, nil
}
