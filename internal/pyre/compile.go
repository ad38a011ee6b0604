package pyre

import "strings"

type opcode uint8

const (
	opText  opcode = iota
	opClass        // one character
	opRun          // a repeat of one character
	opAnchor
	opFork // go on, or else go to target
	opJump
	opOpen      // note in register where a group starts
	opClose     // record the group
	opLoopEnter // clear register, the count, and register+1, where the last round began
	opLoop      // another round, or on to target
	opLoopRound
	opAtomic // run what follows up to its opDone, then go to target
	opLook   // the same, without moving
	opDone
	opBackref
	opIf // go to target unless the group has matched
	opMatch
)

type instruction struct {
	*node
	op       opcode
	target   int
	register int
}

// program is a pattern in the form that the matcher runs. Its first registers
// hold the start and end of each group.
type program struct {
	code      []instruction
	registers int
}

func compile(tree *node, groups int) program {
	p := program{registers: 2 * groups}
	p.emit(tree)
	p.add(opMatch, nil, 0)
	return p
}

func (p *program) add(op opcode, n *node, register int) int {
	p.code = append(p.code, instruction{node: n, op: op, register: register})
	return len(p.code) - 1
}

// land makes the instruction at from point to the next one to be added.
func (p *program) land(from int) { p.code[from].target = len(p.code) }

func (p *program) reserve(n int) int {
	p.registers += n
	return p.registers - n
}

func (p *program) emit(n *node) {
	switch n.kind {
	case nodeSequence:
		p.sequence(n.children)
	case nodeText:
		p.add(opText, n, 0)
	case nodeClass:
		p.add(opClass, n, 0)
	case nodeAnchor:
		p.add(opAnchor, n, 0)
	case nodeBackref:
		p.add(opBackref, n, 0)
	case nodeEither:
		p.branches(opFork, n)
	case nodeIf:
		p.branches(opIf, n)
	case nodeRepeat:
		p.repeat(n)
	case nodeAtomic:
		p.nested(opAtomic, n)
	case nodeLook:
		p.nested(opLook, n)
	case nodeCapture:
		start := p.reserve(1)
		p.add(opOpen, n, start)
		p.emit(n.children[0])
		p.add(opClose, n, start)
	}
}

// sequence joins neighbouring characters into one text.
func (p *program) sequence(items []*node) {
	for len(items) > 0 {
		var text strings.Builder
		for ; len(items) > 0 && items[0].kind == nodeText; items = items[1:] {
			text.WriteString(items[0].text)
		}
		if text.Len() > 0 {
			p.add(opText, &node{text: text.String()}, 0)
		} else {
			p.emit(items[0])
			items = items[1:]
		}
	}
}

func (p *program) branches(op opcode, n *node) {
	var exits []int
	last := len(n.children) - 1
	for _, option := range n.children[:last] {
		fork := p.add(op, n, 0)
		p.emit(option)
		exits = append(exits, p.add(opJump, n, 0))
		p.land(fork)
	}
	p.emit(n.children[last])
	for _, exit := range exits {
		p.land(exit)
	}
}

func (p *program) nested(op opcode, n *node) {
	head := p.add(op, n, 0)
	p.emit(n.children[0])
	p.add(opDone, n, 0)
	p.land(head)
}

func (p *program) repeat(n *node) {
	body := n.children[0]
	if body.class != nil {
		n.class = body.class.node().class
		p.add(opRun, n, 0)
		return
	}
	counter := p.reserve(2)
	p.add(opLoopEnter, n, counter)
	head := p.add(opLoop, n, counter)
	p.add(opLoopRound, n, counter)
	p.emit(body)
	back := p.add(opJump, n, 0)
	p.code[back].target = head
	p.land(head)
}
