// Command bench times wasible beside pipelined Ansible and Mitogen. docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// bench is one run of the benchmarks.
type bench struct {
	ctx      context.Context
	runs     int
	hosts    int
	folder   string // of the playbooks
	scratch  string
	programs []program // wasible first
}

// program is wasible or a peer.
type program struct {
	name string
	bin  string // the folder of its ansible-* commands
	env  []string
}

func main() {
	b := &bench{}
	names := flag.String("rows", strings.Join(rowNames(), ","), "the rows to run")
	bin := flag.String("bin", "bin", "the folder of wasible's ansible-* links")
	flag.IntVar(&b.runs, "runs", 3, "take the median of this many runs")
	flag.IntVar(&b.hosts, "hosts", 10, "lab hosts for the converge rows")
	figuresFile := flag.String(timerFlag, "", "only time the command that follows, into this `file`")
	flag.Parse()
	var err error
	if *figuresFile != "" && flag.NArg() > 0 {
		err = timeInto(*figuresFile, flag.Args())
	} else {
		err = b.run(*bin, strings.Split(*names, ","))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(bin string, names []string) (err error) {
	for _, name := range names {
		if !slices.Contains(rowNames(), name) {
			return fmt.Errorf("no row '%s'; choose from %s", name, strings.Join(rowNames(), ", "))
		}
	}
	if b.runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	if b.folder, err = filepath.Abs("test/bench"); err != nil {
		return err
	}
	if b.programs, err = findPrograms(bin); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "wasible-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	fmt.Printf("%-13s %-8s %10s %10s %8s %8s %7s\n", "row", "program", "time", "CPU", "memory", "ratio", "target")
	for _, r := range rows {
		if slices.Contains(names, r.name) && b.ctx.Err() == nil {
			if failure := b.runRow(r); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", r.name, failure))
			}
		}
	}
	return err
}

func findPrograms(bin string) (programs []program, err error) {
	programs = []program{{name: "wasible", bin: bin}}
	ansible, mitogen := os.Getenv("ANSIBLE_BIN"), os.Getenv("MITOGEN")
	if ansible == "" {
		fmt.Println("Ansible is left out: ANSIBLE_BIN is not set")
	} else {
		programs = append(programs, program{"Ansible", ansible, []string{"ANSIBLE_PIPELINING=1"}})
	}
	if ansible == "" || mitogen == "" {
		fmt.Println("Mitogen is left out: it needs MITOGEN and ANSIBLE_BIN")
	} else {
		strategies, err := filepath.Abs(filepath.Join(mitogen, "ansible_mitogen/plugins/strategy"))
		if err != nil {
			return nil, err
		}
		programs = append(programs, program{"Mitogen", ansible, []string{
			"ANSIBLE_PIPELINING=1", "ANSIBLE_STRATEGY=mitogen_linear", "ANSIBLE_STRATEGY_PLUGINS=" + strategies,
		}})
	}
	for i := range programs {
		if programs[i].bin, err = filepath.Abs(programs[i].bin); err != nil {
			return nil, err
		}
	}
	return programs, nil
}

// runRow prints a line for each program. A peer that fails, or whose outcome differs, gets no ratio.
func (b *bench) runRow(r row) (err error) {
	if r.needs != "" && os.Getenv(r.needs) == "" {
		fmt.Printf("%-13s left out: %s is not set\n", r.name, r.needs)
		return nil
	}
	if r.prepare != nil {
		if r.inLab {
			defer func() { err = errors.Join(err, b.labDown()) }()
		}
		if err := r.prepare(b); err != nil {
			return err
		}
	}
	ours, err := b.median(r, b.programs[0], "")
	if err != nil {
		return err
	}
	fmt.Printf("%-13s %-8s %s\n", r.name, "wasible", ours)
	for _, peer := range b.programs[1:] {
		if peer.name == "Mitogen" && !r.inLab {
			continue // it only changes how hosts are reached
		}
		theirs, failure := b.median(r, peer, ours.outcome)
		err = errors.Join(err, failure)
		if failure == nil {
			ratio := theirs.wall.Seconds() / ours.wall.Seconds()
			fmt.Printf("%-13s %-8s %s %7.1fx %s\n", r.name, peer.name, theirs, ratio, verdict(ratio, r.targets[peer.name]))
		}
	}
	return err
}

func verdict(ratio, target float64) string {
	switch {
	case target == 0:
		return ""
	case ratio < target:
		return fmt.Sprintf("%6.0fx missed", target)
	}
	return fmt.Sprintf("%6.0fx met", target)
}
