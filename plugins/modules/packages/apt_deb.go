package packages

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// installDebs has apt-get fetch what package files lack, and dpkg install them. apt-get
// could do both, but it would remove or upgrade whatever is in their way.
func installDebs(t *plugin.Task) error {
	if t.String("state") != "present" {
		return errors.New("deb only supports state=present")
	}
	files := strings.Split(t.String("deb"), ",")
	if isURL(t.String("deb")) {
		file, err := downloadFile(t, t.String("deb"), "download.deb")
		if err != nil {
			return err
		}
		files = []string{file}
	}
	var operands []string
	var missing []aptSpec
	for _, file := range files {
		deb, err := readDeb(t, fileattr.Operand(file))
		if err != nil {
			if found := program.Ask(t, program.Stat(file)); found.Error == nil && !found.Info.Exists() {
				err = errors.New("E:Could not open file " + file + " - open (2: No such file or directory)")
			}
			return errors.New("Unable to install package: " + err.Error())
		}
		if deb.isInstalled() {
			continue
		}
		lacks, err := deb.check()
		if err != nil && !t.Bool("force") {
			return err
		}
		operands, missing = append(operands, fileattr.Operand(file)), append(missing, lacks...)
	}
	if len(operands) == 0 {
		program.Output{}.Report(t)
		t.Set("diff", "")
		return nil
	}
	first, err := installDependencies(t, missing)
	if err != nil {
		return err
	}
	return runDpkg(t, operands, first)
}

func installDependencies(t *plugin.Task, missing []aptSpec) (program.Output, error) {
	if len(missing) == 0 {
		return program.Output{}, nil
	}
	job := &aptJob{Task: t, specs: missing, release: t.String("default_release")}
	if err := job.inspect(); err != nil {
		return program.Output{}, err
	}
	operands, err := job.planAll()
	if err != nil {
		return program.Output{}, err
	}
	return job.install(nil, operands)
}

// runDpkg installs files, and reports its output after that of apt-get.
func runDpkg(t *plugin.Task, files []string, first program.Output) error {
	args := slices.Concat([]string{"--install"}, dpkgOptions(t, ""), program.Flags(t, "force", "--force-all"), files)
	out, err := changePackages(t, "dpkg", args)
	if err != nil {
		return err
	}
	program.Output{Stdout: first.Stdout + out.Stdout, Stderr: first.Stderr + out.Stderr}.Report(t)
	if out.RC != 0 {
		t.Result.Delete("diff")
		return errors.New("dpkg " + strings.Join(args, " ") + " failed")
	}
	if first.Stdout == "" {
		t.Set("diff", value.NewDict("prepared", strings.TrimSuffix(out.Stdout, "\n")))
	} else if t.Diff {
		t.Set("diff", value.NewDict("prepared", value.Str(aptDiff(t, first.Stdout).At("prepared"))+"\n\n"+out.Stdout))
	}
	t.Changed()
	return nil
}
