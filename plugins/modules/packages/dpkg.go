package packages

import (
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// debPackage is a package that dpkg has a record of.
type debPackage struct {
	name                           string // with :ARCH only for a foreign architecture, as apt writes it
	arch, status, version, section string
}

func (p debPackage) installed() bool { return p.status == "installed" }

// unpacked also holds for a package whose set-up has not finished.
func (p debPackage) unpacked() bool { return p.hasFiles() && p.status != "config-files" }

func (p debPackage) hasFiles() bool { return p.status != "" && p.status != "not-installed" }

// dpkgDatabase is the answer to a dpkgQuery.
type dpkgDatabase struct {
	native   string
	packages []debPackage
	byName   map[string]debPackage
}

// dpkgQuery asks about the packages that match, and about dpkg, whose architecture is the native one.
func dpkgQuery(patterns ...string) protocol.Op {
	argv := []string{"dpkg-query", "-W", "-f", `${Package}\t${Architecture}\t${Status}\t${Version}\t${Section}\n`, "--", "dpkg"}
	for _, pattern := range patterns {
		if name, _, _ := strings.Cut(pattern, ":"); name != "" {
			argv = append(argv, name)
		}
	}
	return program.Query(argv...)
}

func readDpkg(answer *program.Answer) (*dpkgDatabase, error) {
	text, err := answer.Text()
	if err != nil && (answer.Error != nil || answer.RC != 1) { // 1: some names are unknown
		return nil, err
	}
	db := &dpkgDatabase{byName: map[string]debPackage{}}
	table := rows(text, "\t", 5)
	for _, row := range table {
		if row[0] == "dpkg" {
			db.native = row[1]
		}
	}
	for _, row := range table {
		p := debPackage{db.canonical(row[0] + ":" + row[1]), row[1], row[2][strings.LastIndexByte(row[2], ' ')+1:], row[3], row[4]}
		if known, twice := db.byName[p.name]; !twice || !known.hasFiles() {
			db.packages, db.byName[p.name] = append(db.packages, p), p
		}
	}
	return db, nil
}

func (db *dpkgDatabase) canonical(name string) string {
	switch bare, arch, _ := strings.Cut(name, ":"); arch {
	case "", "all", "any", "native", db.native:
		return bare
	}
	return name
}

func (db *dpkgDatabase) get(name string) debPackage { return db.byName[db.canonical(name)] }

func foreignArchitectures(t *plugin.Task) ([]string, error) {
	text, err := program.Ask(t, program.Query("dpkg", "--print-foreign-architectures")).Text()
	return strings.Fields(text), err
}

func dpkgSelections(t *plugin.Task) error {
	name, selection := t.String("name"), t.String("selection")
	if len(strings.Fields(name)) != 1 {
		return errors.New("'" + name + "' is not the name of one package")
	}
	out, err := program.Run(t, program.Query("dpkg", "--get-selections", "--", name))
	if err != nil {
		return err
	}
	if strings.Contains(out.Stderr, "no packages found matching") || out.RC != 0 {
		return errors.New("Failed to find package '" + name + "' to perform selection '" + selection + "'.")
	}
	current := "not present"
	if fields := strings.Fields(out.Stdout); len(fields) > 1 {
		current = fields[1]
	}
	if current != selection && !t.Check {
		set := program.Change("dpkg", "--set-selections")
		set.Data = []byte(name + " " + selection + "\n")
		if _, err := program.Ask(t, set).Text(); err != nil {
			return err
		}
	}
	t.Set("changed", current != selection)
	t.Set("before", current)
	t.Set("after", selection)
	return nil
}
