package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/internal/datafile"
)

func TestAPluginSavesNothingThatALaterRunTrusts(t *testing.T) {
	s, dir := newStage(t, "direct", Options{}), t.TempDir()
	task := catalog.Task{Target: localTarget(t), Controller: project(dir), Dir: dir}
	shell(t, task.Target, dir, `mkdir templates out && touch page.j2 templates/t out/tool && chmod +x out/tool && ln -s ../templates out/link`)
	before := shell(t, task.Target, dir, snapshot)
	for _, c := range [][3]string{
		{`dest: page.j2, src: page.j2`, ``, "names that file as a template"},
		{`dest: templates`, `t`, "what a project has in templates"},
		{`dest: out/link/t`, ``, "what a project has in templates"},
		{`dest: roles`, `web/tasks/main.yml`, "what a project has in tasks"},
		{`dest: roles`, `web/library/a.wasm`, "what a project has in library"},
		{`dest: .`, `site.yml`, "holds the project"},
		{`dest: ..`, filepath.Base(dir) + `/site.yml`, "holds the project"},
		{`dest: out`, `wasible.lock`, "settings or grants"},
		{`dest: out`, `tool`, "is a program"},
	} {
		wantOutcome(t, resultsOf(t, s.run(t, `save: [dest], render: [src]`, c[0]+`, batches: [[{op: save, option: dest, from: "`+c[1]+`", data: x}]]`, task))[0], c[2])
	}
	if after := shell(t, task.Target, dir, snapshot); after != before {
		t.Errorf("the project has changed:\n%s", after)
	}
}

func TestARunDistrustsWhatAPluginHasWritten(t *testing.T) {
	files, dir := &datafile.Loader{}, t.TempDir()
	s := newStage(t, "direct", Options{Distrust: files.Distrust})
	d := s.granted("module", `save: [dest], write: ["{path}"]`)
	d.Local = true
	must(d.Run(t.Context(), catalog.Task{Target: localTarget(t), Local: true, Dir: dir, Options: dict(`dest: saved, path: ` + dir + `/written, batches: [[
		{op: save, option: dest, data: "a: 1"}, {op: write, path: ` + dir + `/written, data: "a: 1"}]]`)}))
	if err := os.Symlink("saved", dir+"/link"); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"saved", "written", "link"} {
		_, err := files.Load(filepath.Join(dir, name))
		wantText(t, err, "a plugin wrote this file")
		if data, _, err := files.ReadFile(filepath.Join(dir, name)); string(data) != "a: 1" {
			t.Errorf("as data, %s gave %q, %v", name, data, err)
		}
	}
}
