// Package journal keeps what a run has done in a file, so that another run can go on from there.
//
// The file is a line that names the format, a salt, a tag by which the key is
// known, and then records, which are only ever appended. A record is its
// length, a checksum of the length, and its content under AES-GCM, bound to its
// number. The content is the length of a JSON object, that object, and data
// in the encoding of values.go.
package journal

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

const (
	magic     = "wasible journal "
	firstLine = magic + "1\n"
	saltSize  = 32
	tagSize   = 8
	headSize  = len(firstLine) + saltSize + tagSize
	frameSize = 8
)

// Journal is an open journal, which no other run can open. It is safe for many goroutines.
type Journal struct {
	path   string
	file   *os.File
	cipher cipher.AEAD

	mu      sync.Mutex
	records int
	end     int64 // of the last whole record
	torn    bool
	err     error // after a failed write nothing more is written

	syncing sync.Mutex
	synced  int
}

// Create begins a journal. It replaces only one that has nothing left to resume.
func Create(path string) (*Journal, error) {
	return open(path, os.O_CREATE, func(j *Journal, size int64) error {
		if size > 0 {
			past, err := j.read(size)
			if err != nil {
				return fmt.Errorf("%w. It was left as it is", err)
			}
			if !past.Finished && len(past.Entries) > 0 {
				return errors.New("its run has not finished. Go on with --resume, or remove the file to start over")
			}
		}
		return j.reset()
	})
}

// Open reads a journal in order to go on with it. The file does not change until something is written.
func Open(path string) (j *Journal, past *Past, err error) {
	j, err = open(path, 0, func(j *Journal, size int64) (err error) {
		if size > 0 {
			past, err = j.read(size)
		}
		if err == nil && (past == nil || past.Run == nil) {
			return errors.New("its run ended before any task began. Start it with --journal")
		}
		return err
	})
	return j, past, err
}

func open(path string, flag int, prepare func(j *Journal, size int64) error) (*Journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return nil, fmt.Errorf("the journal cannot be opened: %w", err)
	}
	j := &Journal{path: path, file: file}
	size, err := j.lock()
	if err == nil {
		err = prepare(j, size)
	}
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("journal %s: %w", path, err)
	}
	return j, nil
}

func (j *Journal) lock() (size int64, err error) {
	if err := syscall.Flock(int(j.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return 0, errors.New("another run is using it")
	} else if err != nil {
		return 0, fmt.Errorf("it cannot be locked: %w", err)
	}
	info, err := j.file.Stat()
	if err != nil {
		return 0, err
	}
	if !info.Mode().IsRegular() {
		return 0, errors.New("it is not a regular file")
	}
	return info.Size(), nil
}

// useKey gives the journal a cipher of its own, and returns the tag by which the user's key is known.
func (j *Journal) useKey(key, salt []byte) (tag []byte, err error) {
	derived, err := hkdf.Key(sha256.New, key, salt, firstLine, keySize+tagSize)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(derived[:keySize])
	if err != nil {
		return nil, err
	}
	j.cipher, err = cipher.NewGCMWithRandomNonce(block)
	return derived[keySize:], err
}

func (j *Journal) reset() error {
	key, _, err := loadKey(true)
	if err != nil {
		return err
	}
	salt := random(saltSize)
	tag, err := j.useKey(key, salt)
	if err != nil {
		return err
	}
	if err := errors.Join(j.file.Chmod(0o600), j.file.Truncate(0)); err != nil {
		return err
	}
	j.records, j.end, j.torn = 0, int64(headSize), false
	_, err = j.file.WriteAt(append(append([]byte(firstLine), salt...), tag...), 0)
	syncDir(filepath.Dir(j.path))
	return err
}

func (j *Journal) readHead() error {
	head := make([]byte, headSize)
	n, err := j.file.ReadAt(head, 0)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case !bytes.HasPrefix(head, []byte(magic)):
		return errors.New("the file is not a journal")
	case bytes.HasPrefix(head, []byte(magic+"1\r")):
		return errors.New("its line ends were converted, which has damaged it. Copy a journal as a binary file")
	case n < headSize:
		return errors.New("it is damaged at its start")
	case !bytes.HasPrefix(head, []byte(firstLine)):
		return errors.New("it is in a format that only a newer wasible reads")
	}
	key, path, err := loadKey(false)
	if err != nil {
		return err
	}
	tag, err := j.useKey(key, head[len(firstLine):headSize-tagSize])
	if err == nil && !bytes.HasSuffix(head, tag) {
		return fmt.Errorf("it was not written with the key in %s. Set %s to the key file of the run that wrote it", path, KeyVariable)
	}
	return err
}

func (j *Journal) read(size int64) (*Past, error) {
	if err := j.readHead(); err != nil {
		return nil, err
	}
	j.end = int64(headSize)
	rest := make([]byte, size-j.end)
	if _, err := j.file.ReadAt(rest, j.end); err != nil {
		return nil, err
	}
	past := newPast()
	for len(rest) > 0 {
		r, length, ok := j.parse(rest)
		if !ok {
			// A kill leaves a record short. A loss of power may also leave zeros in place of the file's end.
			j.torn = int64(len(bytes.TrimRight(rest, "\x00"))) < length
			if j.torn {
				break
			}
			return nil, fmt.Errorf("it is damaged at record %d (byte %d), so what had run cannot be known", j.records+1, j.end)
		}
		j.records++
		past.apply(j.records, r)
		rest, j.end = rest[length:], j.end+length
	}
	past.cut()
	return past, nil
}

// parse reads the next record. If it cannot, length is how far the record is known to reach.
func (j *Journal) parse(rest []byte) (r *record, length int64, ok bool) {
	if len(rest) < frameSize || crc32.ChecksumIEEE(rest[:4]) != binary.BigEndian.Uint32(rest[4:]) {
		return nil, frameSize, false
	}
	length = frameSize + int64(binary.BigEndian.Uint32(rest))
	if int64(len(rest)) < length {
		return nil, length, false
	}
	content, err := j.cipher.Open(nil, nil, rest[frameSize:length], number(j.records+1))
	if err != nil {
		return nil, length, false
	}
	d := decoder{rest: content}
	fields := d.bytes()
	r = &record{data: d.rest}
	return r, length, json.Unmarshal(fields, r) == nil
}

func number(seq int) []byte { return binary.BigEndian.AppendUint64(nil, uint64(seq)) }

// write hands a record to the kernel, and returns its number.
func (j *Journal) write(r *record) (seq int, err error) {
	fields, err := json.Marshal(r)
	if err != nil {
		return 0, err
	}
	content := append(append(binary.AppendUvarint(nil, uint64(len(fields))), fields...), r.data...)
	length := len(content) + j.cipher.Overhead()
	frame := binary.BigEndian.AppendUint32(make([]byte, 0, frameSize+length), uint32(length))
	frame = binary.BigEndian.AppendUint32(frame, crc32.ChecksumIEEE(frame))

	j.mu.Lock()
	defer j.mu.Unlock()
	if uint64(length) > math.MaxUint32 {
		j.fail(errors.New("a result is larger than 4 GiB"))
	}
	if j.torn {
		j.torn = false
		j.fail(j.file.Truncate(j.end))
	}
	if j.err != nil {
		return 0, j.err
	}
	n, err := j.file.WriteAt(j.cipher.Seal(frame, nil, content, number(j.records+1)), j.end)
	j.fail(err)
	j.records, j.end = j.records+1, j.end+int64(n)
	return j.records, j.err
}

func (j *Journal) fail(err error) {
	if err != nil && j.err == nil {
		j.err = fmt.Errorf("the journal cannot be written, so the run has stopped: %w", err)
	}
}

// sync waits until the records up to seq are on the disk. Those who wait together share one fsync.
func (j *Journal) sync(seq int) error {
	j.syncing.Lock()
	defer j.syncing.Unlock()
	if j.synced >= seq {
		return nil
	}
	j.mu.Lock()
	written := j.records
	j.mu.Unlock()
	err := j.file.Sync()
	j.mu.Lock()
	defer j.mu.Unlock()
	j.fail(err)
	if j.err == nil {
		j.synced = written
	}
	return j.err
}

// Path is the journal's file, as it was named.
func (j *Journal) Path() string { return j.path }

// Close puts everything on the disk and lets other runs open the journal.
func (j *Journal) Close() error { return errors.Join(j.file.Sync(), j.file.Close()) }
