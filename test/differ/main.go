// Command differ runs generated tasks through Ansible and wasible, and reports where they differ. See README.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

type settings struct {
	seed        uint64
	pairs       int
	modules     string
	bin         string
	cache       string
	cases       string
	jobs        int
	onlyAnsible bool
	onlyCached  bool
}

var errDifferent = errors.New("wasible differs from Ansible")

func main() {
	var s settings
	flag.Uint64Var(&s.seed, "seed", 1, "the same seed gives the same pairs")
	flag.IntVar(&s.pairs, "pairs", 600, "about this many pairs, shared among all modules by weight")
	flag.StringVar(&s.modules, "modules", "", "run only the share of these modules, such as file,copy")
	flag.StringVar(&s.bin, "bin", "bin", "the `folder` of wasible's ansible-* links")
	flag.StringVar(&s.cache, "cache", "/var/tmp/wasible-differ", "the `folder` that keeps Ansible's outcomes")
	flag.StringVar(&s.cases, "cases", "", "shrink one pair of each kind of difference, and write it as a case in this `folder`")
	flag.IntVar(&s.jobs, "j", 2, "playbooks to run at once")
	flag.BoolVar(&s.onlyAnsible, "only-ansible", false, "only fill the cache")
	flag.BoolVar(&s.onlyCached, "only-cached", false, "leave out the pairs that Ansible has not run yet")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, s)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "differ:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, s settings) (err error) {
	fixtures, err := loadFixtures(os.DirFS("test/differ/fixtures"))
	if err != nil {
		return err
	}
	modules := strings.FieldsFunc(s.modules, func(r rune) bool { return r == ',' })
	pairs, err := generate(fixtures, modules, s.seed, s.pairs)
	if err != nil {
		return err
	}
	lab, err := openLab(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.close(ctx)) }()
	sides, err := newTwins(ctx, lab, s)
	if err != nil {
		return err
	}
	if s.onlyAnsible {
		_, err := sides.ansible.outcomes(ctx, pairs)
		return err
	}
	if s.onlyCached {
		pairs = slices.DeleteFunc(pairs, func(p pair) bool { _, ok := sides.ansible.cache.get(p); return !ok })
	}
	verdicts, err := sides.judge(ctx, pairs)
	if err != nil {
		return err
	}
	kinds := groupByKind(verdicts)
	if s.cases != "" {
		if err := shrink(kinds, func(pairs []pair) ([]verdict, error) { return sides.judge(ctx, pairs) }); err != nil {
			return err
		}
		if err := writeCases(s.cases, kinds); err != nil {
			return err
		}
	}
	printKinds(os.Stdout, kinds)
	printUnused(os.Stdout, pairs)
	printTotals(os.Stdout, verdicts)
	if len(kinds) > 0 {
		return errDifferent
	}
	return nil
}
