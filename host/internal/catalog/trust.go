package catalog

// Trust says how far the host relies on a definition's code. The sandbox asks it the questions
// below and never for its level, so a new level is described here alone.
type Trust int

const (
	// Confined is an outside plugin. It has what the lock grants, within limits, and nothing that it says is believed.
	Confined Trust = iota
	// Unconfined is a module that the lock lets run on the target as it is. It has no manifest, and passes no gate.
	Unconfined
	// Builtin is wasible's own. It passes the gate with all that its manifest asks for, and its manifest is believed.
	Builtin
)

// IsBelieved reports whether the code's word is taken: that a command or a request changes nothing, that an owner,
// mode or link is the task's in another form, and that its defaults and handovers are what the task meant.
func (t Trust) IsBelieved() bool { return t == Builtin }

// MayEvadeGrant reports whether the code must be expected to look for ways around its patterns: through links,
// odd URLs, flags or the environment. Other code is held to its patterns as written, which takes no round trips.
func (t Trust) MayEvadeGrant() bool { return t != Builtin }

// IsLimited reports whether its memory, time, output and host calls are bounded.
func (t Trust) IsLimited() bool { return t != Builtin }

// IsIsolated reports whether nothing that it remembers or returns for one host may serve another.
func (t Trust) IsIsolated() bool { return t != Builtin }

// NeedsApproval reports whether its grant comes from the lock, and not from its own manifest.
func (t Trust) NeedsApproval() bool { return t != Builtin }
