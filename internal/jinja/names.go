package jinja

// HasFilter reports whether the engine itself has a filter of this short name.
func HasFilter(name string) bool { return filters[name] != nil }

// HasTest reports whether the engine itself has a test of this short name.
func HasTest(name string) bool { return tests[name] != nil }
