package fileattr

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

const (
	setuid  = 0o4000
	setgid  = 0o2000
	sticky  = 0o1000
	allBits = 0o7777
)

// badClause is the part of a symbolic mode that cannot be read.
type badClause string

func (badClause) Error() string { return "mode must be in octal or symbolic form" }

// Mode is a parsed mode option: exact bits, or chmod's symbolic steps.
type Mode struct {
	bits    int
	steps   []modeStep
	invalid error // see Deferred
}

// modeStep is one operator of a symbolic mode, for one of u, g and o.
type modeStep struct {
	who, operator byte
	letters       string
	masked        bool // the clause named nobody, so the umask applies
}

// Exact returns the mode that sets these bits and no others.
func Exact(bits int) *Mode { return &Mode{bits: bits & allBits} }

// ParseMode reads a number, octal text or a symbolic mode. It gives nil for
// one that asks for nothing, such as "".
func ParseMode(v value.Value) (*Mode, error) {
	if v == nil {
		return nil, nil
	}
	bits, isNumber := v.(int64)
	text := value.Str(v)
	if !isNumber {
		var err error
		digits := strings.TrimPrefix(strings.TrimSpace(text), "0o")
		if bits, err = strconv.ParseInt(digits, 8, 64); err != nil {
			return parseSymbolic(text)
		}
	}
	if bits < 0 { // higher bits, such as those of git's 100644, are dropped as chmod drops them
		return nil, errors.New("Invalid mode supplied, only permission info is allowed")
	}
	return Exact(int(bits)), nil
}

func parseSymbolic(text string) (*Mode, error) {
	mode := &Mode{}
	for clause := range strings.SplitSeq(text, ",") {
		start := strings.IndexAny(clause+"=", "+-=")
		who, rest := clause[:start], clause[start:]
		masked := who == ""
		if masked || who == "a" {
			who = "ugo"
		}
		if strings.Trim(who, "ugo") != "" {
			return nil, badClause(clause)
		}
		for rest != "" {
			end := len(rest)
			if next := strings.IndexAny(rest[1:], "+-="); next >= 0 {
				end = next + 1
			}
			if strings.Trim(rest[1:end], "rwxXstugo") != "" {
				return nil, badClause(clause)
			}
			for _, class := range []byte(who) {
				mode.steps = append(mode.steps, modeStep{class, rest[0], rest[1:end], masked})
			}
			rest = rest[end:]
		}
	}
	if len(mode.steps) == 0 {
		return nil, nil
	}
	return mode, nil
}

// Symbolic reports whether the outcome depends on the mode that a file has.
func (m *Mode) Symbolic() bool { return m != nil && len(m.steps) > 0 }

func (m *Mode) usesUmask() bool {
	for _, step := range m.steps {
		if step.masked {
			return true
		}
	}
	return false
}

// Bits returns what the mode makes of a file that has the bits old.
func (m *Mode) Bits(old int, isDir bool, umask int) int {
	if !m.Symbolic() {
		return m.bits
	}
	for _, step := range m.steps {
		bits := step.bits(old, isDir, umask)
		switch step.operator {
		case '+':
			old |= bits
		case '-':
			old &^= bits
		default:
			shift, special := classBits(step.who)
			old = old&^(7<<shift|special) | bits
		}
	}
	return old
}

func classBits(who byte) (shift, special int) {
	switch who {
	case 'u':
		return 6, setuid
	case 'g':
		return 3, setgid
	}
	return 0, sticky
}

func (s modeStep) bits(old int, isDir bool, umask int) int {
	shift, special := classBits(s.who)
	if !s.masked {
		umask = 0
	}
	bits := 0
	for _, letter := range []byte(s.letters) {
		switch letter {
		case 'r', 'w', 'x':
			bits |= 1 << strings.IndexByte("xwr", letter) << shift &^ umask
		case 'X':
			if isDir || old&0o111 != 0 {
				bits |= 1 << shift
			}
		case 's':
			bits |= special &^ sticky
		case 't':
			bits |= special & sticky
		default:
			from, _ := classBits(letter)
			bits |= old >> from & 7 << shift
		}
	}
	return bits
}

// Octal writes permission bits with at least the given number of digits.
func Octal(bits, digits int) string {
	text := strconv.FormatInt(int64(bits), 8)
	return strings.Repeat("0", max(0, digits-len(text))) + text
}
