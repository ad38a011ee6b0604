package inventory

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

// labeller says who it is in the variable by.
type labeller struct {
	name  string
	stage Stage
	calls int
}

func (l *labeller) Vars(of Entity, _ string, stage Stage, view *View) (*value.Dict, error) {
	if stage != l.stage || view.Vars(of) == nil { // the view takes the inventory's lock
		return nil, nil
	}
	l.calls++
	return value.NewDict("by", l.name+":"+of.Name), nil
}

func TestVarsPluginsRankAroundTheBuiltInOne(t *testing.T) {
	dir := folderWith(t, map[string]string{"hosts": "[web]\nweb1 by=source\nweb2\n", "group_vars/web": "by: file\n"})
	early, before, after := &labeller{"early", InventoryStage, 0}, &labeller{"before", TaskStage, 0}, &labeller{"after", TaskStage, 0}
	inv, err := Load([]string{filepath.Join(dir, "hosts")}, Options{VarsPlugins: VarsPlugins{Before: []VarsPlugin{early}}})
	if err != nil {
		t.Fatal(err)
	}
	revision := inv.Revision()
	if inv.SetVarsPlugins(VarsPlugins{[]VarsPlugin{early, before}, []VarsPlugin{after}}); inv.Revision() == revision {
		t.Error("new plugins have left the revision as it was")
	}
	var got []string
	for _, host := range []string{"web1", "web2", "web1"} {
		layers, err := inv.Layers(host, nil)
		if got = nil; err != nil {
			t.Fatal(err)
		}
		for _, layer := range layers {
			if by := layer.Vars.At("by"); by != nil {
				got = append(got, value.Str(by))
			}
		}
	}
	const want = "early:all early:web before:all after:all before:web file after:web source early:web1 before:web1 after:web1"
	if strings.Join(got, " ") != want || after.calls != 4 {
		t.Errorf("got %v after %d calls", got, after.calls)
	}
}

func TestVarsFoldersAreReadOnlyIfEnabled(t *testing.T) {
	dir := folderWith(t, map[string]string{"hosts": "web1\n", "group_vars/all": "port: 80\n"})
	inv, err := Load([]string{filepath.Join(dir, "hosts")}, Options{VarsEnabled: []string{}})
	if err != nil {
		t.Fatal(err)
	}
	if layers, err := inv.GroupLayers("all", nil); len(layers) > 0 || err != nil {
		t.Errorf("got %v, %v", layers, err)
	}
}
