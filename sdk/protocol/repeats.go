package protocol

import "github.com/wasible/wasible/sdk/value"

// FindRepeats numbers the lists and dicts of v from 0, in the order in which they
// are written. For each that is the very same as an earlier one, it gives its number
// and then the earlier one's. What lies inside a repeat gets no number.
func FindRepeats(v value.Value) (repeats []int) {
	first, next := map[value.Value]int{}, 0
	replaceContainers(v, 0, func(container value.Value) value.Value {
		earlier, seen := first[container]
		next++
		if !seen {
			first[container] = next - 1
			return nil
		}
		repeats = append(repeats, next-1, earlier)
		return container
	})
	return repeats
}

// LinkRepeats changes v, which came over the wire, to hold its repeats as one value again.
func LinkRepeats(v value.Value, repeats []int) {
	var numbered []value.Value
	replaceContainers(v, 0, func(container value.Value) (earlier value.Value) {
		if len(repeats) >= 2 && repeats[0] == len(numbered) && repeats[1] >= 0 && repeats[1] < len(numbered) {
			earlier, repeats = numbered[repeats[1]], repeats[2:]
		}
		numbered = append(numbered, container)
		return earlier
	})
}

// replaceContainers offers each list and dict to replace, and enters those for
// which that gives nil. It returns what is to take the place of v, if anything is.
func replaceContainers(v value.Value, depth int, replace func(value.Value) value.Value) value.Value {
	items, _ := value.AsSlice(v)
	d, isDict := v.(*value.Dict)
	if depth > MaxDepth {
		return nil
	}
	if _, isList := v.(*value.List); isList || isDict {
		if other := replace(v); other == v {
			return nil
		} else if other != nil {
			return other
		}
	}
	for i, item := range items {
		if other := replaceContainers(item, depth+1, replace); other != nil {
			items[i] = other
		}
	}
	for key, item := range d.All() {
		if other := replaceContainers(item, depth+1, replace); other != nil {
			d.Set(key, other)
		}
	}
	return nil
}
