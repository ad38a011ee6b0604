package guest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	keptPrograms = 24
	entryPrefix  = "program-"
	// wazero checks the code in a cache file, but not the table of functions before it.
	uncheckedHead = 256 << 10
)

// A compiler compiles a module with wazero's cache in dir, or with none if dir is "".
type compiler func(wasm []byte, dir string) (abi, error)

// throughCache compiles with the disk cache if it can be used, and else without.
func throughCache(root string, wasm []byte, trusted bool, compile compiler) (abi, error) {
	afresh := func(dir string) (abi, error) {
		if !trusted {
			if err := try(wasm, dir); err != nil {
				return nil, err
			}
		}
		return compile(wasm, dir)
	}
	if root == "" || !MakePrivate(root) {
		return afresh("")
	}
	entry := cacheEntry(filepath.Join(root, entryName(wasm, trusted)))
	key := wasm
	if trusted {
		var err error
		if key, err = outline(wasm); err != nil {
			return nil, err
		}
	}
	if compiled := entry.load(key, compile); compiled != nil {
		return compiled, nil
	}
	unlock, err := entry.lock()
	if err != nil {
		return afresh("")
	}
	defer unlock()
	if compiled := entry.load(key, compile); compiled != nil { // another run has filled it meanwhile
		return compiled, nil
	}
	_ = os.RemoveAll(entry.code())
	prune(root)
	compiled, err := afresh(entry.code())
	if errors.Is(err, errTooCostly) {
		return nil, err
	} else if err != nil {
		return afresh("")
	}
	if !trusted || entry.refile(key, compile) == nil {
		_ = os.WriteFile(entry.sealFile(), []byte(entry.fingerprint()), 0o600)
	}
	return compiled, nil
}

// entryName only has to keep a trusted program's files together, as wazero keys them by SHA-256.
// An untrusted one must not pass for another, since an intact entry spares it the trial.
func entryName(wasm []byte, trusted bool) string {
	if trusted {
		return fmt.Sprintf("%s%08x", entryPrefix, crc32.ChecksumIEEE(wasm))
	}
	return fmt.Sprintf("%s%x", entryPrefix, sha256.Sum256(wasm))
}

// MakePrivate reports whether only this user can write to dir, which will hold native code.
func MakePrivate(dir string) bool {
	_ = os.MkdirAll(dir, 0o700) // Stat tells
	info, err := os.Stat(dir)
	if err != nil {
		return false
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.IsDir() && int(owner.Uid) == os.Geteuid() && info.Mode()&0o022 == 0
}

// A cacheEntry is the folder of one program. The cache only saves time, so
// whatever fails in it shows as an entry that is not intact.
type cacheEntry string

func (e cacheEntry) code() string     { return filepath.Join(string(e), "code") }
func (e cacheEntry) sealFile() string { return filepath.Join(string(e), "seal") }

func (e cacheEntry) intact() bool {
	seal, err := os.ReadFile(e.sealFile())
	return err == nil && len(seal) > 0 && string(seal) == e.fingerprint()
}

// load returns nil unless the code really came from the cache. On a miss, as after
// a change of processor, wazero compiles and adds a file, which breaks the seal.
func (e cacheEntry) load(key []byte, compile compiler) abi {
	if !e.intact() {
		return nil
	}
	compiled, err := compile(key, e.code())
	if err != nil || !e.intact() {
		return nil
	}
	_ = os.Chtimes(string(e), time.Time{}, time.Now())
	return compiled
}

func cachedFiles(dir string) []string {
	names, _ := fs.Glob(os.DirFS(dir), "*/*")
	return names
}

func (e cacheEntry) fingerprint() string {
	var lines strings.Builder
	for _, name := range cachedFiles(e.code()) {
		file, err := os.Open(filepath.Join(e.code(), name))
		if err != nil {
			return ""
		}
		sum := crc32.NewIEEE()
		_, _ = io.CopyN(sum, file, uncheckedHead)
		if info, err := file.Stat(); err == nil {
			fmt.Fprintln(&lines, name, info.Size(), sum.Sum32())
		}
		_ = file.Close()
	}
	return lines.String()
}

// lock keeps runs that start together from all compiling the same program.
func (e cacheEntry) lock() (unlock func(), err error) {
	_ = os.Mkdir(string(e), 0o700)
	file, err := os.OpenFile(e.sealFile(), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	// A run that is suspended while it compiles must not hold the others up for ever.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err != syscall.EWOULDBLOCK || time.Now().After(deadline) {
			return func() { _ = file.Close() }, nil
		}
	}
}

// prune removes the programs that have gone unused the longest.
func prune(root string) {
	entries, _ := os.ReadDir(root)
	var programs []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), entryPrefix) {
			programs = append(programs, info)
		}
	}
	slices.SortFunc(programs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range programs[min(len(programs), keptPrograms):] {
		_ = os.RemoveAll(filepath.Join(root, old.Name()))
	}
}
