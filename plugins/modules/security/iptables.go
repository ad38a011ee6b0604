package security

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

func iptables(t *plugin.Task) error {
	if t.String("ip_version") != "both" {
		return iptablesOfOneFamily(t)
	}
	defer t.Set("ip_version", "both")
	for _, family := range []string{"ipv4", "ipv6"} {
		t.Options.Set("ip_version", family)
		if err := iptablesOfOneFamily(t); err != nil {
			return err
		}
	}
	return nil
}

func iptablesOfOneFamily(t *plugin.Task) error {
	jump, chain := t.String("jump"), t.String("chain")
	if !t.Bool("flush") && !t.Has("chain") {
		return errors.New("Either chain or flush parameter must be specified.")
	}
	if t.String("log_prefix")+t.String("log_level") != "" {
		jump = cmp.Or(jump, "LOG")
		if jump != "LOG" {
			return errors.New("Logging options can only be used with the LOG jump target.")
		}
	}
	rule := buildRule(t, jump)
	base := program.Args{map[string]string{"ipv4": "iptables", "ipv6": "ip6tables"}[t.String("ip_version")], "-t", t.String("table")}
	command := func(action string, words ...string) []string {
		argv := append(slices.Clone(base), action)
		argv.When(t.Has("chain"), chain)
		argv = append(argv, words...)
		argv.When(t.Has("wait"), strings.Fields("-w "+t.String("wait"))...)
		return argv
	}
	var err error
	switch {
	case t.Bool("flush"):
		err = program.Apply(t, command("-F")...)
	case t.Has("policy"):
		err = setPolicy(t, command)
	case len(rule) == 0:
		err = setChain(t, command)
	default:
		err = setRule(t, command, rule)
	}
	if err != nil {
		return err
	}
	for _, option := range []string{"ip_version", "table", "chain", "flush", "state", "chain_management"} {
		t.Set(option, t.Options.At(option))
	}
	if t.String("wait") != "" { // Ansible shows it as part of the rule
		rule = append([]string{"-w", t.String("wait")}, rule...)
	}
	t.Set("rule", strings.Join(rule, " "))
	return nil
}

// chainCommand is the command line for an action on the task's chain.
type chainCommand func(action string, words ...string) []string

func succeeds(t *plugin.Task, argv []string) (bool, error) {
	done, err := program.Run(t, program.Query(argv...))
	if err == nil && done.RC == 4 { // no permission, or the tables are locked: that is no answer
		err = done.Failure(t, argv)
	}
	return done.RC == 0, err
}

func setPolicy(t *plugin.Task, command chainCommand) error {
	listing, err := program.Must(t, program.Query(command("-L", "-n")...))
	heading, _, _ := strings.Cut(listing, "\n")
	_, current, found := strings.Cut(heading, "(policy ")
	switch {
	case err != nil:
		return err
	case !found:
		return errors.New("Can't detect current policy")
	case strings.HasPrefix(current, t.String("policy")):
		return nil
	}
	return program.Apply(t, command("-P", t.String("policy"))...)
}

func setChain(t *plugin.Task, command chainCommand) error {
	exists, err := succeeds(t, command("-L", "-n"))
	switch wanted := t.String("state") == "present"; {
	case err != nil || exists == wanted:
		return err
	case !t.Bool("chain_management"):
		t.Changed()
		return nil
	case wanted:
		return program.Apply(t, command("-N")...)
	}
	return program.Apply(t, command("-X")...)
}

func setRule(t *plugin.Task, command chainCommand, rule []string) error {
	exists, err := succeeds(t, command("-C", rule...))
	wanted := t.String("state") == "present"
	if err != nil || exists == wanted {
		return err
	}
	if !wanted {
		return program.Apply(t, command("-D", rule...)...)
	}
	if t.Bool("chain_management") {
		if err := setChain(t, command); err != nil {
			return err
		}
	}
	if t.String("action") == "append" {
		return program.Apply(t, command("-A", rule...)...)
	}
	return program.Apply(t, command("-I", append(strings.Fields(t.String("rule_num")), rule...)...)...)
}

type ruleBuilder struct {
	program.Args
	task *plugin.Task
}

// pass adds each flag whose option is set, from alternating flags and options. A leading ! negates.
func (r *ruleBuilder) pass(pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		text, negated := strings.CutPrefix(r.task.String(pair[1]), "!")
		r.When(negated, "!")
		r.When(r.task.Has(pair[1]), pair[0], text)
	}
}

// extension is pass for the flags of a match, which it loads unless the task does.
func (r *ruleBuilder) extension(name string, pairs ...string) {
	start := len(r.Args)
	r.pass(pairs...)
	if len(r.Args) > start && !slices.Contains(r.task.Strings("match"), name) {
		r.Args = slices.Insert(r.Args, start, "-m", name)
	}
}

func buildRule(t *plugin.Task, jump string) []string {
	r := &ruleBuilder{task: t}
	joined := func(v value.Value) string {
		items, _ := value.AsSlice(v)
		words := make([]string, len(items))
		for i, item := range items {
			words[i] = value.Str(item)
		}
		return strings.Join(words, ",")
	}
	r.pass("-p", "protocol", "-s", "source", "-d", "destination")
	for _, match := range t.Strings("match") {
		r.When(true, "-m", match)
	}
	tcp, _ := t.Options.At("tcp_flags").(*value.Dict)
	r.When(tcp.At("flags") != nil && tcp.At("flags_set") != nil, "--tcp-flags", joined(tcp.At("flags")), joined(tcp.At("flags_set")))
	r.When(jump != "", "-j", jump)
	if strings.EqualFold(jump, "tee") {
		r.pass("--gateway", "gateway")
	}
	r.pass("--log-prefix", "log_prefix", "--log-level", "log_level", "--to-destination", "to_destination")
	ports := joined(t.Options.At("destination_ports"))
	r.When(ports != "", "-m", "multiport", "--dports", ports)
	r.pass("--to-source", "to_source", "-g", "goto", "-i", "in_interface", "-o", "out_interface", "-f", "fragment", "-c", "set_counters",
		"--source-port", "source_port", "--destination-port", "destination_port", "--to-ports", "to_ports")
	r.When(jump == "" && (t.Has("set_dscp_mark") || t.Has("set_dscp_mark_class")), "-j", "DSCP")
	r.pass("--set-dscp", "set_dscp_mark", "--set-dscp-class", "set_dscp_mark_class")
	r.When(t.String("syn") == "negate", "!")
	r.When(t.String("syn") != "ignore", "--syn")
	if states := joined(t.Options.At("ctstate")); states != "" {
		conntrack, state := slices.Contains(t.Strings("match"), "conntrack"), slices.Contains(t.Strings("match"), "state")
		r.When(!conntrack && !state, "-m", "conntrack")
		r.When(conntrack || !state, "--ctstate", states)
		r.When(!conntrack && state, "--state", states)
	}
	r.extension("iprange", "--src-range", "src_range", "--dst-range", "dst_range")
	r.extension("set", "--match-set", "match_set")
	r.When(t.Has("match_set"), t.String("match_set_flags"))
	r.extension("limit", "--limit", "limit", "--limit-burst", "limit_burst")
	r.extension("owner", "--uid-owner", "uid_owner")
	r.extension("owner", "--gid-owner", "gid_owner")
	r.When(jump == "" && t.Has("reject_with"), "-j", "REJECT")
	r.pass("--reject-with", "reject_with", map[string]string{"ipv4": "--icmp-type", "ipv6": "--icmpv6-type"}[t.String("ip_version")], "icmp_type")
	r.When(t.String("comment") != "", "-m", "comment", "--comment", t.String("comment"))
	return r.Args
}
