package engine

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
// inclusionMark, and a handler is known by its name.
type place struct {
	path       string
	node, next *playbook.Task
	parent     *place
}

const (
	inclusionMark = "/i"
	handlerMark   = "/h"
	factsMark     = "/facts"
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
	name, role := rawName(task), ""
	if name == "" {
		name = journal.Digest(task.Own("listen"))
	}
	if task.Role != nil {
		role = task.Role.FullName()
	}
	return &place{path: at.path + handlerMark + journal.Digest(role, name), node: task, parent: at}
}

// index notes the place of every task at or below at.
func (p *playRun) index(at *place) {
	if at.node.Action != "" {
		p.places.Store(at.node, at)
		return
	}
	for list := range 3 {
		for _, child := range at.children(list) {
			p.index(child)
		}
	}
}

func (p *playRun) placeOf(task *playbook.Task) *place {
	if known, ok := p.places.Load(task); ok {
		at, _ := known.(*place)
		return at
	}
	if task.Handler {
		return p.origin.handler(task)
	}
	return &place{path: p.origin.path + factsMark, node: task, parent: p.origin}
}

// describe gives what the journal keeps in order to know the node again.
func (at *place) describe() journal.Place {
	node := at.node
	described := journal.Place{File: node.Pos.File, Line: node.Pos.Line, Name: rawName(node), Title: title(node)}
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
		return "the task '" + taskTitle(node, rawName(node)) + "'"
	case usedRole(node) != nil:
		return "the role '" + node.Role.FullName() + "'"
	case node.Args != nil:
		return "the import '" + cmp.Or(rawName(node), value.Str(cmp.Or(node.Args.At(playbook.RawParams), node.Args.At("file"), node.Args.At("name")))) + "'"
	case rawName(node) != "":
		return "the block '" + rawName(node) + "'"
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
		if roleName = role.FullName(); node.Keywords() != nil { // else they stand on its import or include
			parameters = strings.Replace(role.Identity, role.Path, "", 1)
		}
	}
	body = journal.Digest(node.Builtin, node.Args, node.ArgsTemplate, node.LoopWith, keywords, roleName)
	return journal.Digest(body, name, variables, parameters), body
}

func isBelow(path, outer string) bool { return path == outer || strings.HasPrefix(path, outer+"/") }

func above(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }
