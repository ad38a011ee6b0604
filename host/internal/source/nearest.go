package source

import "strings"

// Nearest returns the known name that name is most likely a slip for, or "".
func Nearest(name string, known []string) (nearest string) {
	const longest = 200
	wanted := fold(name)
	if len(wanted) > longest {
		return ""
	}
	// One more than the slips allowed. A prefix that so many names share earns none.
	best := min(len(fold(strings.TrimPrefix(name, "ansible_")))/3, 4) + 1
	for _, candidate := range known {
		if candidate == name || len(candidate) > longest {
			continue
		}
		if d := distance(wanted, fold(candidate), best); d < best || (d == best && nearest != "" && candidate < nearest) {
			nearest, best = candidate, d
		}
	}
	return nearest
}

func fold(name string) []rune { return []rune(strings.ReplaceAll(strings.ToLower(name), "-", "_")) }

// distance counts the characters added, dropped, changed or swapped. Past limit it may be inexact.
func distance(a, b []rune, limit int) int {
	if len(a) > len(b)+limit || len(b) > len(a)+limit {
		return limit + 1
	}
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			cost := previous[j]
			if a[i] != b[j] {
				cost = 1 + min(cost, previous[j+1], row[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, older[j-1]+1)
			}
			row[j+1] = cost
		}
	}
	return row[len(b)]
}
