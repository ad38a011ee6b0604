package filters

import (
	"errors"
	"math/big"
	"slices"

	"github.com/wasible/wasible/plugins/filters/internal/define"
	"github.com/wasible/wasible/sdk/value"
)

func registerRandom() {
	define.Filter("random", "end, start=None, step=None, seed=None", random)
	define.Filter("shuffle", "mylist, seed=None", shuffle)
}

func random(a *define.Args) (value.Value, error) {
	source, err := define.Random(a.Value("seed"))
	if err != nil {
		return nil, err
	}
	switch a.Value("end").(type) {
	case int64, bool, *big.Int:
		return randomInRange(a, source)
	case *value.List, value.Tuple, string, value.Bytes:
	default:
		return nil, errors.New("random can only be used on sequences and integers")
	}
	items := a.Items("end")
	if a.Bool("start") || a.Bool("step") {
		return nil, errors.New("start and step can only be used with integer values")
	}
	if len(items) == 0 {
		return nil, errors.New("Cannot choose from an empty sequence")
	}
	return items[source.Index(len(items))], nil
}

func randomInRange(a *define.Args, source define.Source) (value.Value, error) {
	bound := func(name string, fallback int64) *big.Int {
		if n, ok := define.ToInteger(a.Value(name)); a.Bool(name) && ok && value.Equal(n, a.Value(name)) {
			return n
		} else if a.Bool(name) {
			a.Fail(errors.New("non-integer " + name + " for randrange()"))
		}
		return big.NewInt(fallback)
	}
	start, end, step := bound("start", 0), bound("end", 0), bound("step", 1)
	count := new(big.Int).Sub(end, start)
	count.Add(count, step).Sub(count, big.NewInt(int64(step.Sign()))).Quo(count, step)
	if count.Sign() <= 0 {
		return nil, errors.New("empty range for randrange() (" + start.String() + ", " + end.String() + ")")
	}
	n := source(count)
	return value.Integer(n.Add(start, n.Mul(n, step))), nil
}

// shuffle gives back what it cannot shuffle, as Ansible does.
func shuffle(a *define.Args) (value.Value, error) {
	items, err := define.Items(a.Value("mylist"))
	if err != nil {
		return a.Value("mylist"), nil
	}
	var seed value.Value
	if _, undefined := a.Value("seed").(value.Undefined); undefined || a.Bool("seed") {
		seed = a.Value("seed")
	}
	items = slices.Clone(items)
	source, err := define.Random(seed)
	for i := len(items) - 1; i > 0 && err == nil; i-- {
		j := source.Index(i + 1)
		items[i], items[j] = items[j], items[i]
	}
	return value.NewList(items...), nil
}
