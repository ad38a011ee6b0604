// Package park lets one instance of a pack serve several tasks at once. A module that
// needs the host is parked, and its batch is returned, so the instance is free meanwhile.
// A pack takes part by importing this package. It is no part of the public protocol,
// because tasks that share an instance share its memory.
package park
