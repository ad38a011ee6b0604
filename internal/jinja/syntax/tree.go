// Package syntax parses Jinja templates into trees, which never change afterwards.
package syntax

import "github.com/wasible/wasible/sdk/value"

// Template is a parsed source.
type Template struct {
	Body   []Stmt
	Blocks map[string]*Block
	// Filters and Tests are the names used, each once, in order.
	Filters, Tests []string
	// Mentions are the places of those, and of the names given to map, select and lookup.
	Mentions []Mention
	// Members are the attribute names and literal strings used: the methods
	// that the template can be seen to reach are among them.
	Members map[string]bool
	// Opaque is set if the template runs code that its tree does not show: that
	// of another template, or a method whose name is computed.
	Opaque bool
}

// Expr is a pointer to one of the expression types below.
type Expr any

// The expressions.
type (
	// Const is a literal scalar.
	Const struct{ Value value.Value }
	// Name is a variable. If Local, only the template itself can give it a value.
	Name struct {
		Name  string
		Local bool
	}
	// List is [a, b].
	List struct{ Items []Expr }
	// Tuple is (a, b).
	Tuple struct{ Items []Expr }
	// Dict is {k: v}.
	Dict struct{ Keys, Values []Expr }
	// Attr is x.name. Key is Name, boxed once.
	Attr struct {
		X    Expr
		Name string
		Key  value.Value
	}
	// Item is x[index].
	Item struct{ X, Index Expr }
	// Slice is x[start:stop:step], where a bound may be nil.
	Slice struct {
		X      Expr
		Bounds [3]Expr
	}
	// Not is not x.
	Not struct{ X Expr }
	// Unary is -x or +x.
	Unary struct {
		Op string
		X  Expr
	}
	// Binary is arithmetic.
	Binary struct {
		Op          string
		Left, Right Expr
	}
	// Logic is left and right, or left or right.
	Logic struct {
		Or          bool
		Left, Right Expr
	}
	// Concat is a ~ b ~ c.
	Concat struct{ Parts []Expr }
	// Compare is a chain such as a < b <= c, with one more operand than Ops.
	Compare struct {
		Ops      []string
		Operands []Expr
	}
	// Conditional is then if test else other. Else may be nil.
	Conditional struct {
		Test, Then, Else Expr
		Line             int
	}
	// Call is fn(args).
	Call struct {
		Fn   Expr
		Args Args
	}
	// Filter is x | name(args).
	Filter struct {
		X    Expr
		Name string
		Args Args
	}
	// Test is x is name(args).
	Test struct {
		X    Expr
		Name string
		Args Args
	}
	// Capture is the output of a body, as in a filter block or a block set.
	Capture struct{ Body []Stmt }
)

// Args are the arguments of a call.
type Args struct {
	Positional []Expr
	Keywords   []Binding
	// Star and StarStar are *args and **kwargs, or nil.
	Star, StarStar Expr
}

// Binding is name=value. Value is nil for a parameter with no default.
type Binding struct {
	Name  string
	Value Expr
}

// Stmt is a statement and the line on which it starts.
type Stmt struct {
	Line int
	// Node is a pointer to one of the statement types below.
	Node any
}

// The statements. A target is a Name, a Tuple of targets, or in Set the Attr of a namespace.
type (
	// Text is literal output, always a string.
	Text struct{ Value value.Value }
	// Print is {{ x }}.
	Print struct{ X Expr }
	// Emit outputs the result of a filter block or call block.
	Emit struct{ X Expr }
	// If is a condition; an elif is an If inside Else.
	If struct {
		Test       Expr
		Then, Else []Stmt
	}
	// For is a loop. Test may be nil.
	For struct {
		Target, Items, Test Expr
		Body, Else          []Stmt
		Recursive           bool
	}
	// Set is an assignment.
	Set struct{ Target, Value Expr }
	// With is a new scope.
	With struct {
		Targets, Values []Expr
		Body            []Stmt
	}
	// Macro defines a macro. As an Expr it is the body of a call block.
	Macro struct {
		Name   string
		Params []Binding
		Body   []Stmt
		// Whether the body reads the names varargs, kwargs and caller.
		Varargs, Kwargs, Caller bool
	}
	// Block can be replaced by a template that extends this one.
	Block struct {
		Name             string
		Body             []Stmt
		Scoped, Required bool
	}
	// Extends names the parent template.
	Extends struct{ Template Expr }
	// Include renders another template in place.
	Include struct {
		Template                   Expr
		IgnoreMissing, WithContext bool
	}
	// Import binds another template to As, or else some of its Names.
	Import struct {
		Template    Expr
		As          string
		Names       []Alias
		WithContext bool
	}
	// Do evaluates an expression for its effect.
	Do struct{ X Expr }
	// Jump is break or continue.
	Jump struct{ Break bool }
)

// Alias is name as other.
type Alias struct{ Name, As string }
