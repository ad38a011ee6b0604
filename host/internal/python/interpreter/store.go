package interpreter

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/wasible/wasible/host/internal/sandbox/guest"
)

const (
	storeBudget = 1 << 30 // bytes on disk
	sumSize     = 4
	blockSize   = 4096
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A store keeps compiled code, images and descriptions between runs, each followed by its checksum.
// It only saves time, so whatever fails in it shows as a miss. With no folder it keeps nothing.
type store string

func newStore(cacheDir string) store {
	if dir := filepath.Join(cacheDir, "python"); cacheDir != "" && guest.MakePrivate(cacheDir) && guest.MakePrivate(dir) {
		return store(dir)
	}
	return ""
}

func keyOf(parts ...[]byte) string {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write(binary.AppendUvarint(nil, uint64(len(part))))
		sum.Write(part)
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (s store) path(key string) string { return filepath.Join(string(s), key) }

func checked(file []byte) (data []byte, ok bool) {
	if len(file) < sumSize {
		return nil, false
	}
	data = file[:len(file)-sumSize]
	return data, crc32.Checksum(data, castagnoli) == binary.BigEndian.Uint32(file[len(data):])
}

func (s store) get(key string) ([]byte, bool) {
	if s == "" {
		return nil, false
	}
	file, _ := os.ReadFile(s.path(key))
	return checked(file)
}

func (s store) put(key string, data []byte) {
	if s == "" {
		return
	}
	if file, err := s.write(key, data); err == nil {
		_ = file.Close()
	}
}

// write returns the file even if it cannot be kept. Blocks of zeros, such as most of a stack, take no room.
func (s store) write(key string, data []byte) (*os.File, error) {
	file, err := os.CreateTemp(string(s), "new-")
	if err != nil && s != "" {
		return store("").write(key, data)
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	var zeros [blockSize]byte
	for at := 0; at < len(data) && err == nil; at += blockSize {
		if block := data[at:min(at+blockSize, len(data))]; !slices.Equal(block, zeros[:]) {
			_, err = file.WriteAt(block, int64(at))
		}
	}
	if err == nil {
		_, err = file.WriteAt(binary.BigEndian.AppendUint32(nil, crc32.Checksum(data, castagnoli)), int64(len(data)))
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	if s != "" {
		_ = os.Rename(file.Name(), s.path(key))
	}
	return file, nil
}

func (s store) putImage(key string, memory []byte) (*guest.Image, error) {
	s.prune()
	file, err := s.write(key, memory)
	if err != nil {
		return nil, err
	}
	return guest.NewImage(file, int64(len(memory))), nil
}

// image returns nil if there is none that is whole.
func (s store) image(key string) *guest.Image {
	file, err := os.Open(s.path(key))
	if err != nil || s == "" {
		return nil
	}
	if info, err := file.Stat(); err == nil {
		if mapped, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_SHARED); err == nil {
			defer func() { _ = unix.Munmap(mapped) }()
			if memory, ok := checked(mapped); ok {
				_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
				return guest.NewImage(file, int64(len(memory)))
			}
		}
	}
	_ = file.Close()
	return nil
}

// prune removes what is oldest, beyond the budget.
func (s store) prune() {
	entries, _ := os.ReadDir(string(s))
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += max(file.Size(), blockSize); total > storeBudget {
			_ = os.Remove(s.path(file.Name()))
		}
	}
}
