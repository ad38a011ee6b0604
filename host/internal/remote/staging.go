package remote

import (
	"fmt"
	"slices"

	"github.com/wasible/wasible/sdk/protocol"
)

// A staging folder is a private folder in which a run of new files is staged, so that
// one chmod and one mv serve them all. Below this many it saves nothing.
const minStaged = 4

// stagingLength says how many of a group's first calls are alike enough to share a staging folder.
func stagingLength(group []*call) int {
	first := group[0]
	folder, _ := splitPath(first.Path)
	var names []string
	for _, c := range group {
		within, name := splitPath(c.Path)
		plain := c.isPlainWrite() && c.IfDigest == "" && !c.Backup && !c.InPlace && c.From == ""
		if !plain || within != folder || c.mode() != first.mode() || c.owner() != first.owner() || slices.Contains(names, name) {
			break
		}
		names = append(names, name)
	}
	return len(names)
}

// changeScripts returns the script of each call of a group.
func (tr *trip) changeScripts(group []*call) []string {
	scripts := make([]string, len(group))
	for i, c := range group {
		scripts[i] = tr.changeScript(c)
	}
	for i := 0; i < len(group); {
		n := max(1, stagingLength(group[i:]))
		if n >= minStaged {
			first, last := group[i], i+n-1
			folder, _ := splitPath(first.Path)
			var names []string
			for _, c := range group[i : last+1] {
				_, name := splitPath(c.Path)
				names = append(names, "./"+name)
			}
			scripts[i] = invoke("_open_staging", slices.Concat([]string{folder, randomName()}, names)...) + "; " + scripts[i]
			scripts[last] += " && " + invoke("_commit_dir", slices.Concat([]string{first.mode(), first.owner(), tr.defaultMode()}, names)...)
		}
		i += n
	}
	return scripts
}

// failUncommitted takes back the success of writes whose staging folder has been thrown away.
func (tr *trip) failUncommitted() {
	var cause *protocol.Error
	for _, c := range tr.staged {
		if c.result.Error != nil {
			cause = c.result.Error
		}
	}
	for _, c := range tr.staged {
		if c.result.Error == nil && cause != nil {
			c.fail(cause.Code, fmt.Sprintf("'%s' was to be put in place with others, which failed: %s", c.Path, cause.Message))
		} else if c.result.Error == nil {
			c.fail(protocol.Failed, errShellEnded.Error())
		}
	}
}
