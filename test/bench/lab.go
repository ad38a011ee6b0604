package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// timerFlag makes this program time a command from within the lab, so that entering the lab is not counted.
const timerFlag = "time-into"

func labName() string { return fmt.Sprint("LAB=bench-", os.Getpid()) }

func (b *bench) labTool() string { return filepath.Join(b.folder, "../lab/lab") }

func (b *bench) lab(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, b.labTool(), args...)
	cmd.Env = append(os.Environ(), labName())
	output, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("lab %s: %w: %s", args[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// labUp runs lab commands, of which the first is "up", and copies the inventory to lab.ini.
func (b *bench) labUp(commands ...string) error {
	for _, command := range commands {
		if _, err := b.lab(b.ctx, strings.Fields(command)...); err != nil {
			return err
		}
	}
	path, err := b.lab(b.ctx, "inventory")
	if err != nil {
		return err
	}
	inventory, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(b.scratch, "lab.ini"), inventory, 0o600)
}

func (b *bench) labDown() error {
	_, err := b.lab(context.WithoutCancel(b.ctx), "down")
	return err
}

// figures is a sample on its way out of the lab.
type figures struct {
	Wall, CPU time.Duration
	Peak      int64
}

func (b *bench) timedInLab(cmd *exec.Cmd) (sample, error) {
	self, err := os.Executable()
	if err != nil {
		return sample{}, err
	}
	file := filepath.Join(b.scratch, "figures")
	cmd.Path, cmd.Args = b.labTool(), append([]string{"lab", "run", self, "-" + timerFlag, file}, cmd.Args...)
	cmd.Env, cmd.WaitDelay = append(cmd.Env, labName()), 5*time.Second
	if err := cmd.Run(); err != nil {
		return sample{}, err
	}
	var f figures
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &f)
	}
	return sample{wall: f.Wall, cpu: f.CPU, peak: f.Peak}, err
}

func timeInto(file string, args []string) error {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	s, err := timed(cmd)
	if err != nil {
		return err
	}
	data, err := json.Marshal(figures{s.wall, s.cpu, s.peak})
	if err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o600)
}
