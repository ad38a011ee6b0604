package value

// Marks say where text came from. A plain string has none.
type Marks uint8

const (
	// Trusted text was written by the operator. Only it can be a template.
	Trusted Marks = 1 << iota
	// Secret text came from a vault or a password.
	Secret
)

// Join gives the marks of a value made from two others: trusted if both are,
// secret if either is.
func (m Marks) Join(other Marks) Marks { return m&other&Trusted | (m|other)&Secret }

// Text is a string with marks. Plugins and template code never meet one: the
// host strips marks on the way in and works out those of the result.
type Text struct {
	S     string
	Marks Marks
}

// Mark returns v with every string given exactly these marks.
func Mark(v Value, marks Marks) Value {
	out, _ := Transform(v, func(leaf Value) (Value, error) {
		s, ok := AsString(leaf)
		switch {
		case !ok:
			return leaf, nil
		case marks == 0:
			return s, nil
		}
		return Text{s, marks}, nil
	})
	return out
}

// Strip returns a copy of v with plain strings, and their marks joined.
func Strip(v Value) (Value, Marks) {
	marks := Trusted
	out, _ := Transform(v, func(leaf Value) (Value, error) {
		switch leaf := leaf.(type) {
		case Text:
			marks = marks.Join(leaf.Marks)
			return leaf.S, nil
		case string:
			marks = marks.Join(0)
		}
		return leaf, nil
	})
	return out, marks
}
