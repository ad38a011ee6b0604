package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"time"
)

const ansibleHost, wasibleHost = "node1", "node2"

// side is Ansible or wasible, with the host that it works on.
type side struct {
	name  string
	bin   string
	env   []string
	host  string
	lab   *lab
	jobs  int
	cache cache
}

type twins struct{ ansible, wasible *side }

var coreVersion = regexp.MustCompile(`\[core ([\w.]+)\]`)

func newTwins(ctx context.Context, l *lab, s settings) (twins, error) {
	ansibleBin := os.Getenv("ANSIBLE_BIN")
	if ansibleBin == "" {
		return twins{}, errors.New("set ANSIBLE_BIN to the folder of Ansible's ansible-playbook")
	}
	env := []string{"LC_ALL=C.UTF-8", "ANSIBLE_NOCOLOR=1", "ANSIBLE_PIPELINING=1", "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3"}
	cmd := exec.CommandContext(ctx, filepath.Join(ansibleBin, "ansible-playbook"), "--version")
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	version := coreVersion.FindStringSubmatch(string(output))
	if version == nil {
		return twins{}, errors.Join(fmt.Errorf("%s gives no version: %s", cmd.Path, output), err)
	}
	if _, err := exec.LookPath(filepath.Join(s.bin, "ansible-playbook")); err != nil {
		return twins{}, err
	}
	env = append(env, "WASIBLE_ANSIBLE_VERSION="+version[1])
	return twins{
		&side{"Ansible", ansibleBin, env, ansibleHost, l, s.jobs, cache(filepath.Join(s.cache, version[1]))},
		&side{"wasible", s.bin, env, wasibleHost, l, s.jobs, ""},
	}, nil
}

func (t twins) judge(ctx context.Context, pairs []pair) ([]verdict, error) {
	theirs, err := t.ansible.outcomes(ctx, pairs)
	if err != nil {
		return nil, err
	}
	ours, err := t.wasible.outcomes(ctx, pairs)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(pairs))
	for i, p := range pairs {
		verdicts[i] = compare(p, theirs[p.id()], ours[p.id()])
	}
	return verdicts, nil
}

// outcomes returns the outcome of each pair by its id, and runs those that the cache lacks.
func (s *side) outcomes(ctx context.Context, pairs []pair) (map[string]outcome, error) {
	outcomes := map[string]outcome{}
	var missing []pair
	for _, p := range pairs {
		if o, ok := s.cache.get(p); ok {
			outcomes[p.id()] = o
		} else {
			missing = append(missing, p)
		}
	}
	var (
		mutex    sync.Mutex
		running  sync.WaitGroup
		failures error
		done     int
	)
	play := func(b batch) {
		found, err := s.play(ctx, b)
		if err == nil {
			err = s.cache.put(b, found)
		}
		mutex.Lock()
		defer mutex.Unlock()
		maps.Copy(outcomes, found)
		failures, done = errors.Join(failures, err), done+len(b)
		fmt.Fprintf(os.Stderr, "%s %s: %d of %d\n", time.Now().Format(time.TimeOnly), s.name, done, len(missing))
	}
	var last []batch
	seats := make(chan struct{}, max(s.jobs, 1))
	for _, b := range splitIntoBatches(missing) {
		if b.needsQuiet() {
			last = append(last, b)
			continue
		}
		seats <- struct{}{}
		running.Go(func() { play(b); <-seats })
	}
	running.Wait()
	for _, b := range last {
		play(b)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return outcomes, failures
}
