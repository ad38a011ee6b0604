package approval

import (
	"testing"

	"github.com/wasible/wasible/host/internal/installer"
	"github.com/wasible/wasible/host/internal/lock"
	"github.com/wasible/wasible/host/internal/python"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestAGrantOnTheControllerDoesNotReachACollectionsModules(t *testing.T) {
	of := func(kind string) *entry {
		return &entry{Exam: &Exam{Plugin: &python.Plugin{Key: lock.Entry{Kind: kind}}}}
	}
	module, lookup := of(protocol.KindModule), of(protocol.KindLookup)
	err := (&Plan{entries: []*entry{module, lookup}}).narrow(installer.Terms{Grant: []string{"controller: {connect: ['a.example:443']}"}})
	if err != nil || len(module.grant) != 0 || len(lookup.grant) != 1 {
		t.Errorf("the module has %v, and the lookup %v (%v)", module.grant, lookup.grant, err)
	}
}
