package remote

import "strings"

// SaysLostMidway reports whether the text of an UnreachableError means that work had been sent and no answer came.
func SaysLostMidway(message string) bool { return strings.Contains(message, errLinkLost.Error()) }
