package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/wasible/wasible/internal/generation"
)

// sample is one run of a program, from its start to its exit.
type sample struct {
	wall, cpu time.Duration
	peak      int64 // KiB, of its largest process
	outcome   string
}

func (s sample) String() string {
	return fmt.Sprintf("%8.3f s %8.3f s %5d MB", s.wall.Seconds(), s.cpu.Seconds(), s.peak>>10)
}

// median times a row. Every run must have the wanted outcome or, if that is "", the same as the first.
func (b *bench) median(r row, p program, want string) (sample, error) {
	if p.name == "wasible" || r.warmPeers {
		if _, err := b.once(r, p); err != nil {
			return sample{}, err
		}
	}
	samples := make([]sample, b.runs)
	for i := range samples {
		s, err := b.once(r, p)
		if err != nil {
			return s, err
		}
		want = cmp.Or(want, s.outcome)
		if s.outcome != want {
			return s, fmt.Errorf("the outcomes differ.\nwasible's first:\n%s\n%s:\n%s", want, p.name, s.outcome)
		}
		samples[i] = s
	}
	slices.SortFunc(samples, func(a, b sample) int { return cmp.Compare(a.wall, b.wall) })
	return samples[len(samples)/2], nil
}

func (b *bench) once(r row, p program) (sample, error) {
	cache := filepath.Join(b.scratch, "compiled")
	if r.cold {
		if err := os.RemoveAll(cache); err != nil {
			return sample{}, err
		}
	}
	if r.reset != nil {
		if err := r.reset(b); err != nil {
			return sample{}, err
		}
	}
	args, env := r.command(b, p)
	args[0] = filepath.Join(p.bin, args[0])
	if r.inLab {
		args = slices.Insert(args, 1, "-i", filepath.Join(b.scratch, "lab.ini"))
	}
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.folder, &stdout, &stderr
	if r.project != "" {
		cmd.Dir = filepath.Join(b.scratch, r.project)
	}
	cmd.Env = slices.Concat(os.Environ(), []string{"WASIBLE_CACHE_DIR=" + cache, "WASIBLE_ANSIBLE_VERSION=" + cmp.Or(os.Getenv("WASIBLE_ANSIBLE_VERSION"), generation.Older)}, p.env, env)
	run := timed
	if r.inLab {
		run = b.timedInLab
	}
	s, err := run(cmd)
	s.outcome = outcome(stdout.Bytes())
	if err == nil && s.outcome == "" {
		err = errNoOutcome
	}
	if err != nil {
		const shown = 2000
		return s, fmt.Errorf("%s: %w\n%s%s", p.name, err, stdout.Bytes()[max(0, stdout.Len()-shown):], &stderr)
	}
	return s, nil
}

func timed(cmd *exec.Cmd) (sample, error) {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return sample{}, err
	}
	state := cmd.ProcessState
	return sample{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), peak: state.SysUsage().(*syscall.Rusage).Maxrss}, nil
}

var (
	errNoOutcome = errors.New("it printed no recap")
	// A recap, an ad-hoc result, or the digest of logic.yml.
	outcomeLine = regexp.MustCompile(`(?m)^\S+ +: ok=.*|^\S+ \| SUCCESS|"msg": "[0-9a-f]{40}"`)
)

// outcome is the part of the output on which all programs must agree.
func outcome(stdout []byte) string {
	var listing any
	if json.Unmarshal(stdout, &listing) == nil {
		return fmt.Sprintf("JSON with the digest %x", sha256.Sum256(fmt.Appendf(nil, "%#v", listing)))
	}
	lines := outcomeLine.FindAllString(string(stdout), -1)
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	slices.Sort(lines) // ad-hoc results come in any order
	return strings.Join(lines, "\n")
}
