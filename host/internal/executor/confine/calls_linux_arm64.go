package confine

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// This processor came after the old calls.
var (
	harmlessOldCalls []uint32
	oldCalls         map[uint32]func(*request, args) error
)
