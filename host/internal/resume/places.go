package resume

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// place is where a play, block or task stands, for the journal. Its path counts
// nodes, not lines: 0/2/b4/a1 is the second task of the fifth node of the third
// play's tasks. What an include loaded is below a step that begins with
// includeMark, and a handler is known by its name.
type place struct {
	path       string
	node, next *playbook.Task
	parent     *place
}

const (
	includeMark = "/i"
	handlerMark = "/h"
	factsMark   = "/facts"
)

func playPlace(playbookNumber int, plays []*playbook.Play, i int) *place {
	at := &place{path: strconv.Itoa(playbookNumber) + "/" + strconv.Itoa(i), node: plays[i].Root}
	if i+1 < len(plays) {
		at.next = plays[i+1].Root
	}
	return at
}

func isPlay(node *playbook.Task) bool { return node == node.Play.Root }

// lists returns a block's three sections, or a play's.
func lists(node *playbook.Task) [3][]*playbook.Task {
	if isPlay(node) {
		return [3][]*playbook.Task{node.Block[0].Block, node.Block[1].Block, node.Block[2].Block}
	}
	return [3][]*playbook.Task{node.Block, node.Rescue, node.Always}
}

func (at *place) listPath(list int) string { return at.path + "/" + "abc"[list:list+1] }

func (at *place) children(list int) []*place {
	nodes := lists(at.node)[list]
	children := make([]*place, len(nodes))
	for i, node := range nodes {
		children[i] = &place{path: at.listPath(list) + strconv.Itoa(i), node: node, parent: at}
		if i+1 < len(nodes) {
			children[i].next = nodes[i+1]
		}
	}
	return children
}

func (at *place) handler(task *playbook.Task) *place {
	name, role := task.RawName(), ""
	if name == "" {
		name = journal.Digest(task.Own("listen"))
	}
	if task.Role != nil {
		role = task.Role.FullName()
	}
	return &place{path: at.path + handlerMark + journal.Digest(role, name), node: task, parent: at}
}

// describe writes what stands at a place and above it, unless the journal has that.
func (r *Recorder) describe(at *place) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for ; at != nil && !r.described[at.path]; at = at.parent {
		r.described[at.path] = true
		if now := at.describe(); now != r.history.past.Places[at.path] {
			if err := r.file.Describe(at.path, now); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe gives what the journal keeps in order to know the node again.
func (at *place) describe() journal.Place {
	node := at.node
	described := journal.Place{File: node.Pos.File, Line: node.Pos.Line, Name: node.RawName(), Title: title(node)}
	described.Whole, described.Body = digests(node)
	if at.next != nil {
		described.Next, _ = digests(at.next)
	}
	for i, list := range lists(node) {
		described.Sizes[i] = len(list)
	}
	return described
}

func title(node *playbook.Task) string {
	switch {
	case isPlay(node):
		return "the play '" + value.Str(node.Play.Name()) + "'"
	case node.Action != "":
		return "the task '" + node.Title(node.RawName()) + "'"
	case usedRole(node) != nil:
		return "the role '" + node.Role.FullName() + "'"
	case node.Args != nil:
		imported := cmp.Or(node.Args.At(playbook.RawParams), node.Args.At("file"), node.Args.At("name"))
		return "the import '" + cmp.Or(node.RawName(), value.Str(imported)) + "'"
	case node.RawName() != "":
		return "the block '" + node.RawName() + "'"
	}
	return "a block"
}

// usedRole returns the role if node is a use of one, with its dependencies.
func usedRole(node *playbook.Task) *playbook.Role {
	if n := len(node.Block); n > 0 {
		return node.Block[n-1].Completes
	}
	return nil
}

func digests(node *playbook.Task) (whole, body string) {
	keywords := node.Keywords().Clone()
	for _, held := range strings.Fields("block rescue always pre_tasks roles tasks post_tasks handlers") {
		keywords.Delete(held)
	}
	name, _ := keywords.Delete("name")
	variables, _ := keywords.Delete("vars")
	if isPlay(node) {
		body = journal.Digest(name, node.Own("hosts"))
		return journal.Digest(body, keywords, node.Play.Vars), body
	}
	var roleName, parameters string
	if role := usedRole(node); role != nil {
		roleName = role.FullName()
		if node.Keywords() != nil { // else they stand on its import or include
			parameters = strings.Replace(role.Identity, role.Path, "", 1)
		}
	}
	body = journal.Digest(node.ShortAction, node.Args, node.ArgsTemplate, node.LoopWith, keywords, roleName)
	return journal.Digest(body, name, variables, parameters), body
}

func isBelow(path, outer string) bool { return path == outer || strings.HasPrefix(path, outer+"/") }

func above(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }
