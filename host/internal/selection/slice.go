package selection

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

// Slice is a share of the hosts. The zero Slice is all of them. It is a flag's value.
type Slice struct{ index, count uint64 }

// Set reads I/N. Slice 0 is slice N, so that a scheduler may count from 0 or from 1.
func (s *Slice) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.ParseUint(before, 10, 32)
	count, countErr := strconv.ParseUint(after, 10, 32)
	if indexErr != nil || countErr != nil || count == 0 || index > count {
		return errors.New("it must be I/N, such as 2/8, with I at most N and N at least 1")
	}
	*s = Slice{index % count, count}
	return nil
}

func (s *Slice) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

// Type names the flag's kind of value.
func (*Slice) Type() string { return "I/N" }

// holds depends on the name alone, so runs agree even if their inventories or versions differ.
func (s *Slice) holds(host string) bool {
	sum := sha256.Sum256([]byte(host))
	return binary.BigEndian.Uint64(sum[:])%s.count == s.index
}

func (h Hosts) isSliced() bool { return h.Slice.count > 1 }

// InSlice drops the hosts of other slices. The implicit localhost is in all of
// them, since later plays may depend on what it sets up.
func (h Hosts) InSlice(hosts []string) []string {
	if !h.isSliced() {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), h.isInOtherSlice)
}

func (h Hosts) isInOtherSlice(name string) bool {
	known, _ := h.Inventory.Host(name)
	return !known.Implicit && !h.Slice.holds(known.Name)
}

func (h Hosts) warnIfSliced(applies bool, format string, args ...any) {
	if applies && h.isSliced() {
		h.Warn("With --slice, " + fmt.Sprintf(format, args...))
	}
}

// WarnOfSlicedPlay says where slicing changes the meaning of a play's keywords.
func (h Hosts) WarnOfSlicedPlay(name string, hosts *PlayHosts, hasMaxFailed bool) {
	h.warnIfSliced(value.Truthy(hosts.serial), "serial counts within each slice, so more hosts change at once: play '%s'", name)
	h.warnIfSliced(hasMaxFailed, "max_fail_percentage counts within each slice: play '%s'", name)
	h.warnIfSliced(h.isSliced() && slices.ContainsFunc(hosts.Ordered, func(host string) bool {
		known, _ := h.Inventory.Host(host)
		return known.Implicit
	}), "a play on the implicit localhost runs in every slice: play '%s'", name)
}

// WarnOfSlicedTask says where slicing changes the meaning of a task.
func (h Hosts) WarnOfSlicedTask(name string, runOnce, fatal, addsHosts bool) {
	h.warnIfSliced(runOnce, "run_once runs once in every slice: task '%s'", name)
	h.warnIfSliced(fatal, "any_errors_fatal stops only the slice in which a host fails")
	h.warnIfSliced(addsHosts, "a host runs only if add_host adds it in its own slice: task '%s'", name)
}

// WarnOfSlicedHostVars is for when a template reads the variables of a host through hostvars.
func (h Hosts) WarnOfSlicedHostVars(name string) {
	h.warnIfSliced(h.isSliced() && h.isInOtherSlice(name),
		"hostvars lacks the facts and results that this run gives to the hosts of other slices")
}
