package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/searchpath"
	"github.com/wasible/wasible/sdk/protocol"
)

// What wasible reads in a project without being told to, besides the folders of plugins.
var (
	trustedFolders = []string{"templates", "tasks", "handlers", "vars", "defaults", "meta", "group_vars", "host_vars", "collections", ".git"}
	trustedFiles   = []string{lock.Name, "ansible.cfg"}
)

// whyTrusted says why an outside plugin may not save to name within dir, or is empty. This run would
// distrust the file anyway. The next one knows nothing of that, so the places that it trusts are shut.
func (g *gate) whyTrusted(dir, name string, pluginChoseName bool) string {
	file := searchpath.Real(filepath.Join(dir, name))
	if slices.Contains(trustedFiles, strings.ToLower(filepath.Base(file))) {
		return "wasible takes its settings or grants from a file of that name"
	}
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
		return "that file is a program"
	}
	if slices.Contains(g.templates(), file) {
		return "the task names that file as a template"
	}
	for _, project := range []string{g.task.Dir, "."} {
		project = searchpath.Real(project)
		if _, holds := below(searchpath.Real(dir), project); holds && pluginChoseName {
			return "that folder holds the project"
		}
		folders, _ := below(project, filepath.Dir(file))
		for folder := range strings.SplitSeq(strings.ToLower(folders), "/") {
			if slices.Contains(trustedFolders, folder) || catalog.IsFolderName(folder) {
				return "wasible trusts what a project has in " + folder
			}
		}
	}
	g.noteLoginFiles()
	if place := g.sandbox.reserved.holding(file); place != "" {
		return "the run itself uses " + place
	}
	return ""
}

// below returns the way from dir to path, if that lies within it.
func below(dir, path string) (string, bool) {
	way, err := filepath.Rel(dir, path)
	if err != nil || !filepath.IsLocal(way) {
		return "", false
	}
	return way, true
}

// templates returns the files that the plugin may have rendered.
func (g *gate) templates() (files []string) {
	if g.task.Controller == nil {
		return nil
	}
	for _, option := range g.policy.Needs.Render {
		for _, name := range grant.Texts(g.written.At(option)) {
			files = append(files, searchpath.Real(searchpath.Path{Base: g.task.Dir}.Resolve(name))) // it may not be there yet
			if file, err := g.task.Controller.FindFile("templates", name); err == nil {
				files = append(files, searchpath.Real(file))
			}
		}
	}
	return files
}

// changesController reports whether an outside plugin may leave content on this machine.
func (g *gate) changesController(op *protocol.Op) bool {
	return (g.task.Local || op.Controller) && g.policy.Trust.MayEvadeGrant() && op.Path != "" && target.IsChange(op)
}

// noteLocalChange has the run distrust the file that an operation fills. It is called before, since a rename can
// break its own path, and after, since a link may have led nowhere.
func (g *gate) noteLocalChange(op *protocol.Op) {
	if slices.Contains([]string{protocol.OpWrite, protocol.OpRename, protocol.OpLink, protocol.OpHTTP}, op.Op) {
		g.distrust(op.Path)
	}
}

// noteLocalCommand has the run distrust all that a command may write there. Nobody sees what it does write, or when a detached one ends.
func (g *gate) noteLocalCommand(op *protocol.Op) {
	runs := op.Op == protocol.OpExec || len(op.Validate) > 0
	if !runs || !op.Controller && !g.task.Local || g.policy.Check || !g.policy.Trust.MayEvadeGrant() {
		return
	}
	writable := g.policy.Fence(op.Controller).Write
	if writable.AreEverything() {
		return // it has the operator's account already, and the run could load nothing more
	}
	for _, scope := range writable {
		g.distrust(scope.Root.String())
	}
}

func (g *gate) distrust(path string) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(g.task.Dir, path)
	}
	g.sandbox.options.Distrust(path)
}
