package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/sdk/value"
)

// choices are the values that a setting accepts.
var choices = map[string][]string{
	"CALLBACK_RESULT_FORMAT":        {"json", "yaml"},
	"DEFAULT_GATHERING":             {"implicit", "explicit", "smart"},
	"DEFAULT_HASH_BEHAVIOUR":        {"replace", "merge"},
	"DUPLICATE_YAML_DICT_KEY":       {"warn", "error", "ignore"},
	"HOST_PATTERN_MISMATCH":         {"warning", "error", "ignore"},
	"PLAYBOOK_VARS_ROOT":            {"top", "bottom", "all"},
	"PROFILE_TASKS_SORT_ORDER":      {"descending", "ascending", "none"},
	"TRANSFORM_INVALID_GROUP_CHARS": {"always", "never", "ignore", "silently"},
}

// unsupported settings would change a result, so a value other than the default is reported.
var unsupported = []string{
	"DEFAULT_ALLOW_UNSAFE_LOOKUPS",
	"DEFAULT_NULL_REPRESENTATION",
	"FACTS_MODULES",
	"GALAXY_COLLECTION_SKELETON",
	"GALAXY_GPG_KEYRING",
	"GALAXY_ROLE_SKELETON",
	"LOG_VERBOSITY",
	"PLUGIN_FILTERS_CFG",
	"PROFILE_TASKS_DATETIME_FORMAT",
	"SSH_EXECUTABLE",
	"SSH_PKCS11_PROVIDER",
	"STRING_CONVERSION_ACTION",
	"STRING_TYPE_FILTERS",
	"VERBOSE_TO_STDERR",
}

func (c *Config) check(s setting) error {
	if !c.Given(s.name) {
		return nil
	}
	got := c.entry(s.name)
	if valid := choices[s.name]; valid != nil && !slices.Contains(valid, c.String(s.name)) {
		return diag.Optionsf("Invalid value %q for configuration option \"setting: %s\" (from %s), valid values are: %s",
			c.String(s.name), s.name, got.place, strings.Join(valid, ", "))
	}
	if slices.Contains(unsupported, s.name) && !value.Equal(got.value, c.defaultOf(s)) {
		c.Warnings = append(c.Warnings, fmt.Sprintf("%s: the setting %s is not supported and has no effect", got.place, s.name))
	}
	return nil
}
