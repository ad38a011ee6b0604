package packages

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// installDebs installs package files through apt-get, which fetches what they depend on.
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
	for i, file := range files {
		needed, err := debNeeded(t, file)
		if err != nil {
			return err
		} else if !needed {
			continue
		}
		if file, err = asAptOperand(t, file, i); err != nil {
			return err
		}
		operands = append(operands, file)
	}
	if len(operands) == 0 {
		program.Output{}.Report(t)
		t.Set("diff", "")
		return nil
	}
	var flags []string
	if !t.Has("install_recommends") {
		flags = []string{"--no-install-recommends"}
	}
	_, err := aptInstall(t, "install", operands, flags...)
	t.Set("changed", err == nil)
	return err
}

func debNeeded(t *plugin.Task, file string) (bool, error) {
	var batch program.Batch
	control := batch.Add(program.Query("dpkg-deb", "-W", `--showformat=${Package}:${Architecture}\t${Version}`, fileattr.Operand(file)))
	all := batch.Add(dpkgQuery("*"))
	batch.Send(t)
	text, err := control.Text()
	if err != nil {
		return false, errors.New("Unable to install package: " + err.Error())
	}
	db, err := readDpkg(all)
	if err != nil {
		return false, err
	}
	name, version, _ := strings.Cut(text, "\t")
	current := db.get(name)
	if !current.installed() {
		return !t.Bool("only_upgrade"), nil
	}
	order := compareDebian(version, current.version)
	if order < 0 && !t.Bool("force") && !t.Bool("allow_downgrade") {
		return false, errors.New("A later version is already installed")
	}
	return order != 0, nil
}

// asAptOperand returns a name that apt-get takes for a file: a path that ends in .deb.
func asAptOperand(t *plugin.Task, file string, index int) (string, error) {
	if strings.HasSuffix(file, ".deb") {
		if !strings.HasPrefix(file, "/") {
			file = "./" + file
		}
		return file, nil
	}
	renamed, err := tempPath(t, strconv.Itoa(index)+".deb")
	if err == nil {
		_, err = t.One(protocol.Op{Op: protocol.OpWrite, Path: renamed, From: file})
	}
	return renamed, err
}
