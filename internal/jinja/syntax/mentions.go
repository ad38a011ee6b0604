package syntax

// Mention is a place where a template names a filter, test or lookup.
type Mention struct {
	Kind, Name string
	Line       int
}

// namedByArgument says which argument of a filter names another filter or a test.
var namedByArgument = map[string]struct {
	kind  string
	index int
}{
	"map": {"filter", 0}, "select": {"test", 0}, "reject": {"test", 0}, "selectattr": {"test", 1}, "rejectattr": {"test", 1},
}

func (p *parser) mention(kind, name string) {
	p.tree.Mentions = append(p.tree.Mentions, Mention{kind, name, p.peek().line})
}

// mentionArgument notes a name that is given as a literal, as in map('upper').
func (p *parser) mentionArgument(kind string, args Args, index int) {
	if kind == "" || index >= len(args.Positional) {
		return
	}
	if literal, ok := args.Positional[index].(*Const); ok {
		if name, ok := literal.Value.(string); ok {
			p.mention(kind, name)
		}
	}
}

func (p *parser) mentionLookup(call *Call) *Call {
	if fn, ok := call.Fn.(*Name); ok && (fn.Name == "lookup" || fn.Name == "query" || fn.Name == "q") {
		p.mentionArgument("lookup", call.Args, 0)
	}
	return call
}
