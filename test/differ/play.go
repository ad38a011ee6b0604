package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed host.py
var hostProgram string

// outcome is what one program made of one pair.
type outcome struct {
	Result map[string]any `json:"result"`
	Vars   map[string]any `json:"vars"`
	Files  map[string]any `json:"files"`
	Probe  string         `json:"probe"`
	// Stopped holds the end of the output, if the task stopped the whole playbook.
	Stopped string    `json:"stopped"`
	Time    time.Time `json:"time"`
}

// play runs a batch. If the playbook stops early, it finds the pair at fault by halving the batch.
func (s *side) play(ctx context.Context, b batch) (map[string]outcome, error) {
	outcomes, output, err := s.playOnce(ctx, b)
	if err != nil || outcomes != nil {
		return outcomes, err
	}
	output = output[max(0, len(output)-600):]
	if len(b) == 1 {
		return map[string]outcome{b[0].id(): {Stopped: output}}, nil
	}
	fmt.Fprintf(os.Stderr, "%s stopped in a batch of %d: %s\n", s.name, len(b), output)
	outcomes = map[string]outcome{}
	for _, half := range []batch{b[:len(b)/2], b[len(b)/2:]} {
		found, err := s.play(ctx, half)
		if err != nil {
			return nil, err
		}
		for id, o := range found {
			outcomes[id] = o
		}
	}
	return outcomes, nil
}

// playOnce returns no outcomes if the playbook stopped early.
func (s *side) playOnce(ctx context.Context, b batch) (outcomes map[string]outcome, output string, err error) {
	project, err := os.MkdirTemp("", "differ-project-")
	if err != nil {
		return nil, "", err
	}
	defer os.RemoveAll(project)
	host := s.host
	if b.sameHost() {
		host = ansibleHost
	}
	folder := "/var/tmp/" + filepath.Base(project)
	hostTool := fmt.Sprintf("python3 %[1]s/host.py %[1]s", folder)
	start, finish := "true", "true"
	if !b.alone() {
		ids := strings.Join(b.ids(), " ")
		start, finish = hostTool+" start "+ids, hostTool+" finish "+ids
	}
	if err := s.writeProject(ctx, b, host, hostTool, project); err != nil {
		return nil, "", err
	}
	upload := fmt.Sprintf("mkdir %[1]s && cd %[1]s && read -r pairs && printf %%s \"$pairs\" >pairs.json && cat >host.py && ", folder)
	if _, err := s.lab.call(ctx, b.hostJSON()+"\n"+hostProgram, "sh", host, upload+start); err != nil {
		return nil, "", err
	}
	output = s.runPlaybook(ctx, project, b.check())
	states, err := s.lab.call(ctx, "", "sh", host, fmt.Sprintf("%s && touch %[2]s/states.json && cat %[2]s/states.json && rm -r %[2]s", finish, folder))
	if err != nil {
		return nil, "", err
	}
	results, err := os.ReadFile(filepath.Join(project, "results.json"))
	if errors.Is(err, os.ErrNotExist) {
		return nil, output, nil
	} else if err != nil {
		return nil, "", err
	}
	outcomes, err = readOutcomes(strings.ReplaceAll(string(results)+states, project, "<project>"))
	return outcomes, output, err
}

func (s *side) writeProject(ctx context.Context, b batch, host, hostTool, project string) error {
	for _, f := range b.fixtures() {
		if err := s.lab.prepare(ctx, host, f.Setting); err != nil {
			return err
		}
		cmd := exec.CommandContext(ctx, "sh", "-ec", "umask 022\n"+f.Setting.Project)
		cmd.Dir = project
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("the project of %s: %w: %s", f.Action, err, output)
		}
	}
	text, err := b.playbookText(host, hostTool, filepath.Join(project, "results.json"))
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(project, "site.yml"), []byte(text), 0o600)
}

// runPlaybook returns the output. The exit status says nothing that the lack of results does not.
func (s *side) runPlaybook(ctx context.Context, project string, check bool) string {
	args := []string{"run", filepath.Join(s.bin, "ansible-playbook"), "-i", s.lab.inventory, filepath.Join(project, "site.yml")}
	if check {
		args = append(args, "--check")
	}
	cmd := s.lab.command(ctx, args...)
	cmd.Env, cmd.WaitDelay = append(cmd.Env, s.env...), 5*time.Second
	output, _ := cmd.CombinedOutput()
	return string(output)
}

// hostJSON is what host.py needs to know of a batch.
func (b batch) hostJSON() string {
	pairs := map[string]any{}
	for _, p := range b {
		s := p.fixture.Setting
		pairs[p.id()] = map[string]any{
			"folder": p.fill("<dir>"), "start": p.startScript(), "probe": p.fill(s.Probe), "clear": p.fill(s.Clear), "skip": s.Skip,
		}
	}
	return asJSON(pairs)
}

// readOutcomes joins JSON documents that each hold some fields of some outcomes.
func readOutcomes(documents string) (map[string]outcome, error) {
	outcomes := map[string]outcome{}
	for decoder := json.NewDecoder(strings.NewReader(documents)); ; {
		var parts map[string]json.RawMessage
		if err := decoder.Decode(&parts); errors.Is(err, io.EOF) {
			return outcomes, nil
		} else if err != nil {
			return nil, err
		}
		for id, part := range parts {
			o := outcomes[id]
			o.Time = time.Now()
			if err := decodeJSON(part, &o); err != nil {
				return nil, err
			}
			outcomes[id] = o
		}
	}
}

// decodeJSON keeps 1 and 1.0 apart.
func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(strings.NewReader(string(data)))
	decoder.UseNumber()
	return decoder.Decode(into)
}
