package ip

import (
	"errors"
	"math/big"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerQueries() {
	define.Filter("ipaddr", "value, query='', version=False, alias='ipaddr'", func(a *define.Args) (value.Value, error) {
		version, _ := strconv.Atoi(a.Text("version"))
		return ipaddr(input(a), queryOf(a), version)
	})
	define.Filter("ipv4", "value, query=''", func(a *define.Args) (value.Value, error) { return ipaddr(input(a), queryOf(a), 4) })
	define.Filter("ipv6", "value, query=''", func(a *define.Args) (value.Value, error) { return ipaddr(input(a), queryOf(a), 6) })
	define.Filter("ipwrap", "value, query=''", func(a *define.Args) (value.Value, error) {
		if list, ok := input(a).(*value.List); ok {
			wrapped := value.NewList()
			for _, item := range list.Items {
				wrapped.Items = append(wrapped.Items, wrap(item, queryOf(a)))
			}
			return wrapped, nil
		}
		if s, ok := parseSubject(input(a), 0); ok {
			return wrap(s.plain(), queryOf(a)), nil
		}
		return input(a), nil
	})
}

func input(a *define.Args) value.Value {
	v := a.Value("value")
	switch v.(type) {
	case string, *value.List, bool:
		return v
	case int64, *big.Int:
		if a.Name != "ipwrap" {
			return v
		}
	}
	a.Fail(errors.New("Unrecognized type <" + define.Class(v) + "> for " + a.Name + " filter <value>"))
	return v
}

func queryOf(a *define.Args) string {
	if a.Value("query") == nil {
		return ""
	}
	return a.Text("query")
}

// subject is an input of ipaddr.
type subject struct {
	network
	text      string // as given, if it was given in the usual notation
	hasPrefix bool
}

func parseSubject(v value.Value, version int) (subject, bool) {
	text := value.Str(v)
	n, numbered := parseNumbered(text, version)
	s := subject{n, text, strings.Contains(text, "/")}
	if !value.Truthy(v) {
		return s, false
	}
	if numbered {
		s.text = n.String()
		return s, true
	}
	var ok bool
	s.network, ok = parseNetwork(text)
	return s, ok
}

// ipaddr gives false for what is no address, and None for an address that a query does not fit.
func ipaddr(v value.Value, query string, version int) (value.Value, error) {
	if items, ok := value.AsSlice(v); ok {
		kept := value.NewList()
		for _, item := range items {
			answer, err := ipaddr(item, query, version)
			if err != nil {
				return nil, err
			}
			if value.Truthy(answer) {
				kept.Items = append(kept.Items, answer)
			}
		}
		return kept, nil
	}
	if undefined, ok := v.(value.Undefined); ok {
		return nil, undefined
	}
	s, ok := parseSubject(v, version)
	if !ok || (version != 0 && version != s.version()) {
		return false, nil
	}
	if index, ok := define.ToInteger(query); ok {
		return s.indexed(index), nil
	}
	if outer, ok := parseNetwork(query); ok {
		return onlyIf(outer.contains(s.network), s.text), nil
	}
	return s.query(query)
}

func onlyIf(holds bool, v value.Value) value.Value {
	if holds {
		return v
	}
	return nil
}

func orFalse(holds bool, v value.Value) value.Value {
	if holds {
		return v
	}
	return false
}

// plain is the address in its usual form, with a prefix if it was given one.
func (s subject) plain() string {
	if s.hasPrefix {
		return s.String()
	}
	return s.address()
}

func (s subject) indexed(index *big.Int) value.Value {
	if s.hostBits() == 0 {
		return s.plain()
	}
	if found, ok := s.nth(index); ok {
		return found.String()
	}
	return false
}

func (s subject) wrapped() string {
	if s.bits == v4Bits {
		return s.text
	}
	return "[" + s.address() + "]" + strings.TrimPrefix(s.plain(), s.address())
}

func wrap(v value.Value, query string) value.Value {
	answer, err := ipaddr(v, query, 0)
	if s, ok := parseSubject(v, 0); ok && err == nil && value.Truthy(answer) {
		return s.wrapped()
	}
	return v
}
