package syntax

import "slices"

// Walk calls visit for an expression and every expression within it. It does not enter statements.
func Walk(x Expr, visit func(Expr)) {
	if x == nil {
		return
	}
	visit(x)
	for _, operand := range operands(x) {
		Walk(operand, visit)
	}
}

func operands(x Expr) []Expr {
	switch x := x.(type) {
	case *List:
		return x.Items
	case *Tuple:
		return x.Items
	case *Dict:
		return slices.Concat(x.Keys, x.Values)
	case *Attr:
		return []Expr{x.X}
	case *Item:
		return []Expr{x.X, x.Index}
	case *Slice:
		return append([]Expr{x.X}, x.Bounds[:]...)
	case *Not:
		return []Expr{x.X}
	case *Unary:
		return []Expr{x.X}
	case *Binary:
		return []Expr{x.Left, x.Right}
	case *Logic:
		return []Expr{x.Left, x.Right}
	case *Concat:
		return x.Parts
	case *Compare:
		return x.Operands
	case *Conditional:
		return []Expr{x.Test, x.Then, x.Else}
	case *Call:
		return x.Args.after(x.Fn)
	case *Filter:
		return x.Args.after(x.X)
	case *Test:
		return x.Args.after(x.X)
	}
	return nil
}

// after lists first, and then the arguments.
func (a Args) after(first Expr) []Expr {
	all := slices.Concat([]Expr{first, a.Star, a.StarStar}, a.Positional)
	for _, keyword := range a.Keywords {
		all = append(all, keyword.Value)
	}
	return all
}
