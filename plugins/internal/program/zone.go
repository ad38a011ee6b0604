package program

import (
	"strings"
	"time"

	"github.com/wasible/wasible/sdk/protocol"
)

// ZoneQuery asks for the time zone that a task's commands see, which TZ may set.
func ZoneQuery() protocol.Op { return AsQuery(Verbatim("date", "+%z")) }

// ZoneOffset reads the answer to ZoneQuery. A host that gives none counts as being in UTC.
func ZoneOffset(answer protocol.Result) time.Duration {
	zone, _ := time.Parse("-0700", strings.TrimSpace(string(answer.Stdout)))
	_, east := zone.Zone()
	return time.Duration(east) * time.Second
}
