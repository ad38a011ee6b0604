package security

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var errSELinuxOff = errors.New("SELinux is disabled on this host.")

func seboolean(t *plugin.Task) error {
	name, word := t.String("name"), "off"
	if t.Bool("state") {
		word = "on"
	}
	results, _ := t.Do(protocol.Op{Op: protocol.OpRead, Path: enforceFile}, protocol.Op{Op: protocol.OpRead, Path: "/sys/fs/selinux/booleans/" + name})
	running := runningState(results[0]) != "disabled"
	if !running && !t.Bool("ignore_selinux_state") {
		return errSELinuxOff
	}
	t.Result.Update(value.NewDict("name", name, "persistent", t.Bool("persistent"), "state", t.Bool("state")))
	if running && results[1].Error != nil {
		return errors.New("SELinux boolean " + name + " does not exist.")
	}
	live := !running || strings.HasPrefix(string(results[1].Data), "1") == t.Bool("state")
	if !t.Bool("persistent") {
		if live {
			return nil
		}
		return program.Apply(t, "setsebool", name, word)
	}
	listing, err := program.Must(t, program.Query("semanage", "boolean", "-l", "-n"))
	switch stored := storedBoolean(listing, name); {
	case err != nil || stored == word && live:
		return err
	case stored == "":
		return errors.New("SELinux boolean " + name + " is not defined in persistent policy")
	case running:
		return program.Apply(t, "setsebool", "-P", name, word)
	}
	return program.Apply(t, "semanage", "boolean", "-m", "-N", "--"+word, name)
}

// storedBoolean reads the default from a line such as "name (on , off) description".
func storedBoolean(listing, name string) string {
	for line := range strings.Lines(listing) {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n(,)", r) })
		if len(words) > 2 && words[0] == name {
			return words[2]
		}
	}
	return ""
}

func needSELinux(t *plugin.Task) error {
	enforce, _ := t.One(protocol.Op{Op: protocol.OpRead, Path: enforceFile})
	if runningState(enforce) == "disabled" && !t.Bool("ignore_selinux_state") {
		return errSELinuxOff
	}
	return nil
}

// selinuxPermissive goes by the policy module that semanage makes for each such domain.
func selinuxPermissive(t *plugin.Task) error {
	domain, store, wanted := t.String("domain"), t.String("store"), t.Bool("permissive")
	if err := program.Operands(domain); err != nil {
		return err
	}
	list := program.Args{"semodule", "-l"}
	list.When(store != "", "-s", store)
	listing, err := program.Must(t, program.Query(list...))
	if err != nil {
		return err
	}
	t.Result.Update(value.NewDict("domain", domain, "permissive", wanted, "store", store))
	if slices.Contains(strings.Fields(listing), "permissive_"+domain) == wanted {
		return nil
	}
	argv := program.Args{"semanage", "permissive"}
	argv.When(wanted, "-a")
	argv.When(!wanted, "-d")
	argv.When(t.Bool("no_reload"), "-N")
	argv.When(store != "", "-S", store)
	return program.Apply(t, append(argv, domain)...)
}

func seport(t *plugin.Task) error {
	if err := needSELinux(t); err != nil {
		return err
	}
	list := program.Args{"semanage", "port", "-l", "-n"}
	list.When(t.Bool("local"), "-C")
	listing, err := program.Must(t, program.Query(list...))
	if err != nil {
		return err
	}
	proto, setype, present := t.String("proto"), t.String("setype"), t.String("state") == "present"
	types := portTypes(listing, proto)
	for _, port := range t.Strings("ports") {
		port = strings.TrimSpace(port)
		if slices.Contains(types[port], setype) == present {
			continue
		}
		argv := program.Args{"semanage", "port"}
		argv.When(!present, "-d")
		argv.When(present && len(types[port]) == 0, "-a", "-t", setype)
		argv.When(present && len(types[port]) > 0, "-m", "-t", setype)
		argv.When(!t.Bool("reload"), "-N")
		if err := program.Apply(t, append(argv, "-p", proto, port)...); err != nil {
			return err
		}
	}
	for _, option := range []string{"ports", "proto", "setype", "state"} {
		t.Set(option, t.Options.At(option))
	}
	return nil
}

// portTypes reads lines such as "http_port_t tcp 80, 8000-8010".
func portTypes(listing, proto string) map[string][]string {
	types := map[string][]string{}
	for line := range strings.Lines(listing) {
		if words := strings.Fields(strings.ReplaceAll(line, ",", " ")); len(words) > 2 && words[1] == proto {
			for _, port := range words[2:] {
				types[port] = append(types[port], words[0])
			}
		}
	}
	return types
}
