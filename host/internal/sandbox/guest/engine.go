package guest

import (
	"os"
	"runtime"
	"sync"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"
)

// runsNativeCode reports whether wazero's compiler works here. wazero would fall back to its interpreter unasked,
// but that ignores the cache, and so would run an outline in place of the code that is filed under it.
var runsNativeCode = sync.OnceValue(func() bool {
	if runtime.GOARCH != "arm64" && (runtime.GOARCH != "amd64" || !cpu.X86.HasSSE41) {
		return false
	}
	// systemd's MemoryDenyWriteExecute and some SELinux policies forbid this.
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Munmap(page) }()
	return unix.Mprotect(page, unix.PROT_READ|unix.PROT_EXEC) == nil
})
