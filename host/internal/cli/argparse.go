package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const (
	aliasesKey = "aliases"
	yieldsKey  = "yields"
)

// yieldPrefixes keeps flags that Ansible lacks from making a short form of one of its own ambiguous.
func yieldPrefixes(flags *pflag.FlagSet, names ...string) {
	for _, name := range names {
		flags.Lookup(name).Annotations = map[string][]string{yieldsKey: {}}
	}
}

// alias gives a long flag other names.
func alias(flags *pflag.FlagSet, name string, others ...string) {
	flag := flags.Lookup(name)
	flag.Annotations = map[string][]string{aliasesKey: others}
	flag.Usage += " (also --" + strings.Join(others, ", --") + ")"
}

// spellOut replaces aliases and unique prefixes of long flags, which Python's
// argparse accepts, with the flags' names. It also returns the command that args name.
func spellOut(cmd *cobra.Command, args []string) (*cobra.Command, []string, error) {
	words := append([]string{}, args...)
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		flags := cmd.Flags()
		flags.AddFlagSet(cmd.PersistentFlags())
		flags.AddFlagSet(cmd.InheritedFlags())
		switch word := words[i]; {
		case strings.HasPrefix(word, "--"):
			name, _, hasValue := strings.Cut(word[2:], "=")
			flag, err := findFlag(flags, name)
			if err != nil {
				return cmd, nil, err
			}
			words[i] = "--" + flag.Name + word[2+len(name):]
			if !hasValue && flag.NoOptDefVal == "" {
				i++
			}
		case strings.HasPrefix(word, "-"):
			if takesNextWord(flags, word[1:]) {
				i++
			}
		default:
			if at := slices.IndexFunc(cmd.Commands(), func(sub *cobra.Command) bool { return sub.Name() == word }); at >= 0 {
				cmd = cmd.Commands()[at]
			} else if word == cobra.ShellCompRequestCmd || word == "completion" && !cmd.HasParent() {
				return cmd, words, nil
			}
		}
	}
	return cmd, words, nil
}

func findFlag(flags *pflag.FlagSet, given string) (*pflag.Flag, error) {
	var exact *pflag.Flag
	var candidates []string
	flags.VisitAll(func(flag *pflag.Flag) {
		names := append([]string{flag.Name}, flag.Annotations[aliasesKey]...)
		if slices.Contains(names, given) {
			exact = flag
		} else if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, given) }) {
			candidates = append(candidates, flag.Name)
		}
	})
	yields := func(name string) bool { return flags.Lookup(name).Annotations[yieldsKey] != nil }
	if others := slices.DeleteFunc(slices.Clone(candidates), yields); len(others) > 0 {
		candidates = others
	}
	switch {
	case exact != nil:
		return exact, nil
	case len(candidates) == 0:
		return nil, usagef("unrecognized arguments: --%s", given)
	case len(candidates) > 1:
		return nil, usagef("ambiguous option: --%s could match --%s", given, strings.Join(candidates, ", --"))
	}
	return flags.Lookup(candidates[0]), nil
}

// takesNextWord reports whether a run of short flags, such as bKu, ends with one that needs a value.
func takesNextWord(flags *pflag.FlagSet, letters string) bool {
	for i := range len(letters) {
		if flag := flags.ShorthandLookup(letters[i : i+1]); flag != nil && flag.NoOptDefVal == "" {
			return i == len(letters)-1
		}
	}
	return false
}
