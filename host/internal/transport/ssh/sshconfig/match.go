package sshconfig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"slices"
	"strings"
)

// remoteCommand is what "Match command" sees. Ansible's commands start so.
const remoteCommand = "/bin/sh -c ''"

// matchHost applies a Host line. Letter case counts, and a comma separates nothing.
func (h *reading) matchHost(patterns []string) (bool, error) {
	if slices.Contains(patterns, "") {
		return false, fmt.Errorf("Host %w", errNoValue)
	}
	return matchAny(slices.Values(patterns), h.host), nil
}

// match applies a Match line. It reads every criterion, but runs no command after one has failed.
func (h *reading) match(ctx context.Context, words []string) (bool, error) {
	if len(words) == 0 {
		return false, fmt.Errorf("Match %w", errNoValue)
	}
	all := true
	for count := 0; len(words) > 0; count++ {
		criterion, argument, joined := strings.Cut(words[0], "=")
		criterion, negated := strings.CutPrefix(strings.ToLower(criterion), "!")
		words = words[1:]
		holds := true
		switch criterion {
		case "all":
			if count > 1 || len(words) > 0 {
				return false, errors.New("Match all cannot be combined with other criteria")
			}
		case "final":
			holds = h.named
			h.wantsFinal = h.wantsFinal || !negated || !h.resolver.since(10, 1)
		case "canonical":
			holds = h.named
		default:
			if !joined && len(words) > 0 {
				argument, words, joined = words[0], words[1:], true
			}
			if !joined || argument == "" && criterion != "tagged" && criterion != "command" {
				return false, fmt.Errorf("Match %s %w", criterion, errNoValue)
			}
			var err error
			holds, err = h.holds(ctx, criterion, argument, all)
			if err != nil {
				return false, err
			}
		}
		all = all && holds != negated
	}
	return all, nil
}

func (h *reading) holds(ctx context.Context, criterion, argument string, mayRun bool) (bool, error) {
	switch criterion {
	case "host":
		name, err := h.hostName()
		return MatchHosts(argument, name), err
	case "originalhost":
		return MatchHosts(argument, h.alias), nil
	case "user":
		return matchList(argument, h.user()), nil
	case "localuser":
		return matchList(argument, h.resolver.localUser), nil
	case "tagged":
		if !h.has("tag") {
			return argument == "", nil
		}
		return matchList(argument, h.get("tag")), nil
	case "version":
		return matchList(argument, h.resolver.release()), nil
	case "command":
		return matchList(argument, remoteCommand), nil
	case "sessiontype":
		return matchList(argument, "exec"), nil
	case "localnetwork":
		return onNetwork(argument)
	case "exec":
		if !mayRun {
			return false, nil
		}
		return h.succeeds(ctx, argument)
	}
	return false, fmt.Errorf("there is no Match criterion %s", criterion)
}

func (h *reading) succeeds(ctx context.Context, command string) (bool, error) {
	t, err := h.tokens()
	if err != nil {
		return false, err
	}
	command, err = t.expandCommand(command)
	if err != nil {
		return false, err
	}
	err = exec.CommandContext(ctx, Shell(), "-c", command).Run()
	if exit, ran := errors.AsType[*exec.ExitError](err); err == nil || ran && exit.Exited() {
		return err == nil, nil
	}
	return false, fmt.Errorf("Match exec: %w", err)
}

// onNetwork reports whether an interface that is up has an address in one of the networks.
func onNetwork(list string) (bool, error) {
	var networks []netip.Prefix
	for text := range strings.SplitSeq(list, ",") {
		network, err := netip.ParsePrefix(text)
		if address, notAddress := netip.ParseAddr(text); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil || network != network.Masked() {
			return false, fmt.Errorf("Match localnetwork takes networks such as 10.0.0.0/8, not %q", text)
		}
		networks = append(networks, network)
	}
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			own, _ := netip.ParsePrefix(a.String())
			if i.Flags&net.FlagUp != 0 && slices.ContainsFunc(networks, func(n netip.Prefix) bool { return n.Contains(own.Addr()) }) {
				return true, nil
			}
		}
	}
	return false, err
}
