package packages

import (
	"cmp"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/protocol"
)

// rpmPackage has an empty epoch or arch where the package has none.
type rpmPackage struct{ name, epoch, version, release, arch string }

func (p rpmPackage) evr() string { return cmp.Or(p.epoch, "0") + ":" + p.version + "-" + p.release }

func (p rpmPackage) String() string {
	return p.name + "-" + strings.TrimPrefix(p.evr(), "0:") + "." + p.arch
}

func rpmQuery(argv ...string) protocol.Op {
	return program.Query(append(argv, "--qf", `%{NAME}\t%{EPOCH}\t%{VERSION}\t%{RELEASE}\t%{ARCH}\n`)...)
}

func readRPMs(answer *program.Answer) ([]rpmPackage, error) {
	text, err := answer.Text()
	var packages []rpmPackage
	for _, row := range rows(strings.ReplaceAll(text, "(none)", ""), "\t", 5) {
		packages = append(packages, rpmPackage{row[0], row[1], row[2], row[3], row[4]})
	}
	return packages, err
}
