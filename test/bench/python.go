package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// withAnsible lets wasible find ansible-core and the collections where the peer has them.
func withAnsible(b *bench) string {
	return "PATH=" + os.Getenv("PATH") + string(filepath.ListSeparator) + b.programs[1].bin
}

// preparePython makes a project in the scratch folder, so that its lock holds for no other row.
func preparePython(b *bench) error {
	project := filepath.Join(b.scratch, "python")
	playbook, err := os.ReadFile(filepath.Join(b.folder, "python.yml"))
	if err := errors.Join(err, os.Mkdir(project, 0o700), os.WriteFile(filepath.Join(project, "python.yml"), playbook, 0o600)); err != nil {
		return err
	}
	approve := exec.CommandContext(b.ctx, filepath.Join(b.programs[0].bin, "wasible"), "init", "--yes")
	approve.Dir, approve.Env = project, append(os.Environ(), withAnsible(b), "PIP_NO_INDEX=1")
	if output, err := approve.CombinedOutput(); err != nil {
		return fmt.Errorf("wasible init: %w: %s", err, output)
	}
	if err := b.labUp(fmt.Sprintf("up %d --light", b.hosts), "debs git"); err != nil {
		return err
	}
	for host := 1; host <= b.hosts; host++ {
		if _, err := b.lab(b.ctx, "sh", fmt.Sprint("node", host), "command -v git || { apt-get -qq update && apt-get -qqy --no-install-recommends install git; }"); err != nil {
			return err
		}
	}
	return nil
}

func gitConfig(b *bench, _ program) (args, env []string) {
	return []string{"ansible-playbook", "-f", fmt.Sprint(b.hosts), "python.yml"}, []string{withAnsible(b), "WASIBLE_ANSIBLE_VERSION="} // so it is the peer's
}
