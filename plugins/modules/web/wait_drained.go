package web

import (
	"encoding/hex"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/protocol"
)

// tcpStates are in the order of Linux's numbers for them, from 1.
var tcpStates = []string{"ESTABLISHED", "SYN_SENT", "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2", "TIME_WAIT"}

func (w *waiter) hasConnections() (bool, error) {
	states := w.Strings("active_connection_states")
	own, err := w.addresses([]string{w.String("host")})
	if err != nil {
		return false, err
	}
	excluded, err := w.addresses(w.Strings("exclude_hosts"))
	if err != nil {
		return false, err
	}
	tables, _ := w.Do(protocol.Op{Op: protocol.OpRead, Path: "/proc/net/tcp"}, protocol.Op{Op: protocol.OpRead, Path: "/proc/net/tcp6"})
	if tables[0].Error != nil {
		return false, tables[0].Error
	}
	for line := range strings.Lines(string(tables[0].Data) + string(tables[1].Data)) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		local, peer := procAddress(fields[1]), procAddress(fields[2])
		state, _ := strconv.ParseUint(fields[3], 16, 8)
		active := state >= 1 && int(state) <= len(tcpStates) && slices.Contains(states, tcpStates[state-1])
		ours := slices.Contains(own, local.Addr()) || slices.ContainsFunc(own, netip.Addr.IsUnspecified)
		if active && ours && int(local.Port()) == w.Int("port") && !slices.Contains(excluded, peer.Addr()) {
			return true, nil
		}
	}
	return false, nil
}

// procAddress reads an address of /proc/net/tcp, which is in little-endian words.
func procAddress(text string) netip.AddrPort {
	digits, portDigits, _ := strings.Cut(text, ":")
	raw, _ := hex.DecodeString(digits)
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	address, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}

func (w *waiter) addresses(hosts []string) ([]netip.Addr, error) {
	var found []netip.Addr
	for _, host := range hosts {
		text := host
		if _, err := netip.ParseAddr(host); err != nil {
			answer, err := w.Query("getent", "ahosts", host)
			if err != nil || answer.RC != 0 {
				return nil, errors.New("cannot resolve " + host)
			}
			text = string(answer.Stdout)
		}
		for word := range strings.FieldsSeq(text) {
			if address, err := netip.ParseAddr(word); err == nil {
				found = append(found, address.Unmap())
			}
		}
	}
	return found, nil
}
