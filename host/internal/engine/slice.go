package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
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

func (e *Engine) sliced() bool { return e.options.Slice.count > 1 }

// InSlice drops the hosts of other slices. The implicit localhost is in all of
// them, since later plays may depend on what it sets up.
func (e *Engine) InSlice(hosts []string) []string {
	if !e.sliced() {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), e.inOtherSlice)
}

func (e *Engine) inOtherSlice(name string) bool {
	known, _ := e.inventory.Host(name)
	return !known.Implicit && !e.options.Slice.holds(known.Name)
}

func (e *Engine) warnIfSliced(applies bool, format string, args ...any) {
	if applies && e.sliced() {
		e.warn("With --slice, " + fmt.Sprintf(format, args...))
	}
}

// warnOfSlicedPlay says where slicing changes the meaning of a play's keywords.
func (p *playRun) warnOfSlicedPlay(serial bool) {
	p.warnIfSliced(serial, "serial counts within each slice, so more hosts change at once: play '%s'", p.name)
	p.warnIfSliced(p.maxFailed != nil, "max_fail_percentage counts within each slice: play '%s'", p.name)
	p.warnIfSliced(p.sliced() && slices.ContainsFunc(p.all, func(name string) bool {
		known, _ := p.inventory.Host(name)
		return known.Implicit
	}), "a play on the implicit localhost runs in every slice: play '%s'", p.name)
}

func (st *step) warnOfSlicedTask(fatal bool) {
	st.warnIfSliced(st.runOnce, "run_once runs once in every slice: task '%s'", st.banner.Name)
	st.warnIfSliced(fatal, "any_errors_fatal stops only the slice in which a host fails")
	st.warnIfSliced(st.task.Builtin == "add_host", "a host runs only if add_host adds it in its own slice: task '%s'", st.banner.Name)
}

func (e *Engine) warnOfSlicedHostVars(name string) {
	e.warnIfSliced(e.sliced() && e.inOtherSlice(name),
		"hostvars lacks the facts and results that this run gives to the hosts of other slices")
}
