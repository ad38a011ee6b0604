package needs

import (
	"slices"
	"strings"
)

// isOneFamily reports whether a pattern is one name, or all that start with a whole word, as "app_*" is.
func isOneFamily(pattern string) bool {
	fixed, _, isGlob := strings.Cut(pattern, "*")
	return !isGlob || strings.Contains(strings.TrimLeft(fixed, "_"), "_")
}

func startsWithAny(pattern string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(pattern, prefix) })
}

func environmentRisk(pattern string) string {
	if !isOneFamily(pattern) || startsWithAny(pattern, "ANSIBLE_", "WASIBLE_") {
		return mayBeRoot + "passwords may be among them"
	}
	return ""
}

// steersCommands takes every variable that can be set for one that changes what runs, but for a few that are known.
func steersCommands(pattern string) bool {
	isInert := slices.Contains([]string{"TZ", "LANG", "LANGUAGE", "NO_COLOR", "COLUMNS"}, pattern) || strings.HasPrefix(pattern, "LC_")
	return !isInert && !strings.Contains(pattern, "*")
}

func variableRisk(pattern string) string {
	if !isOneFamily(pattern) || strings.Contains(pattern, "*") && startsWithAny(pattern, "vault_") {
		return mayBeRoot + "vaulted passwords may be among them"
	}
	return ""
}

func factRisk(pattern string) string {
	if !isOneFamily(pattern) || startsWithAny(pattern, "ansible_", "_ansible_", "discovered_") {
		return mayBeRoot + "it can replace variables that later tasks trust"
	}
	return ""
}

func settingRisk(pattern string) string {
	if strings.Contains(pattern, "*") || strings.HasPrefix(pattern, "galaxy") {
		return mayBeRoot + "tokens may be among them"
	}
	return ""
}
