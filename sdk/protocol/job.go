package protocol

import "time"

// JobLifetime is how long a job with a limit of async seconds may run. Ansible looks at a job every five seconds,
// and counts from the first look. Playbooks lean on that, as in "sleep 2; reboot" with "async: 1".
func JobLifetime(async int) time.Duration {
	const look = 5
	looks := 1 + (async+look-1)/look
	return time.Duration(looks*look) * time.Second
}
