package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
)

// slack covers a connection's own buffers, and the runtime's delay in counting small objects.
const slack = 2 << 20

func allocatedBy(run func()) int {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	before := sample[0].Value.Uint64()
	run()
	metrics.Read(sample)
	return int(sample[0].Value.Uint64() - before)
}

// FuzzFrames is a stream from someone without the executor's key, who can make the controller read nothing new.
func FuzzFrames(f *testing.F) {
	texts := []string{"o\x00\x00\x00\x03hi\n", "r\x00\x00\x00\x03\x00{}"}
	hello, sealed := record(f, texts...)
	f.Add(slices.Concat(hello, sealed[0], sealed[1]))
	f.Add(slices.Concat([]byte("Welcome\r\n"), hello, sealed[0], hello[:markerSize-1], sealed[1]))
	f.Add(slices.Concat(hello, sealed[1], sealed[0]))
	f.Add(slices.Concat(hello, hello[:markerSize], []byte{0x7f, 0xff, 0xff, 0xff}))
	f.Add(slices.Concat(hello[:markerSize], make([]byte, keySize))) // a key that would give a known secret
	key := controllerKey(f)
	f.Fuzz(func(t *testing.T, up []byte) {
		var text string
		var err error
		if n := allocatedBy(func() { text, err = hear(key, bytes.NewReader(up)) }); n > slack+4*len(up) {
			t.Errorf("%d bytes made it allocate %d", len(up), n)
		}
		if err == nil || !strings.HasPrefix(strings.Join(texts, ""), text) {
			t.Errorf("read %q and ended with %v", text, err)
		}
	})
}

// step is some frames in FuzzMux's script: how many, how many KiB of zeros end each, and the content before those.
func step(times, padding, kind byte, lane uint32, payload string) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{times, padding, byte(headSize + len(payload)), kind}, lane), payload...)
}

func contentsOf(script []byte) (contents [][]byte) {
	for total := 0; len(script) >= 3; {
		times, padding, size := int(script[0]), int(script[1])<<10, min(int(script[2]), len(script)-3)
		content := slices.Concat(script[3:3+size], make([]byte, padding))
		for range times {
			if total += len(content) + 1024; total > window+window/4 {
				return contents
			}
			contents = append(contents, content)
		}
		if script = script[3+size:]; times == 0 {
			return contents
		}
	}
	return contents
}

// FuzzMux is an executor that has the key, and seals whatever it likes.
func FuzzMux(f *testing.F) {
	const result = "r\x00\x00\x00\x03\x00{}"
	f.Add(slices.Concat(step(1, 0, kindData, 1, result), step(3, 1, kindData, 2, result), step(1, 0, kindData, 3, result)))
	f.Add(slices.Concat(step(2, 0, kindCredit, 1, "\x00\x00\x00\x02"), step(1, 0, kindCredit, 2, "\xff\xff\xff\xff")))
	f.Add(step(65, 64, kindData, 1, "")) // past the window
	f.Add(step(1, 65, kindData, 1, ""))  // past a frame's size
	f.Add(step(255, 0, kindData, 1, "x"))
	for _, kind := range []byte{kindOpen, kindData, kindStop, kindQuit} {
		f.Add(slices.Concat(step(1, 0, kind, 9, ""), step(1, 0, kind, 1, "")))
	}
	aead, err := derive([]byte("secret"), "up")
	if err != nil {
		f.Fatal(err)
	}
	marker := bytes.Repeat([]byte{'m'}, markerSize)
	f.Fuzz(func(t *testing.T, script []byte) {
		var up bytes.Buffer
		executor, sent := &frames{w: &up, marker: marker, out: direction{AEAD: aead}}, map[uint32][]byte{}
		for _, content := range contentsOf(script) {
			_ = executor.write(content, nil)
			if len(content) >= headSize && content[0] == kindData {
				id := binary.BigEndian.Uint32(content[1:])
				sent[id] = append(sent[id], content[headSize:]...)
			}
		}
		m := newMux(&frames{r: bufio.NewReader(&up), w: io.Discard, marker: marker, in: direction{AEAD: aead}, out: direction{AEAD: aead}})
		lanes := []*Lane{m.Open(), m.Open()}
		m.Open().Close()
		_, _ = io.WriteString(lanes[0], "call")

		size := up.Len()
		if n := allocatedBy(func() { m.Receive(nil) }); n > slack+4*size {
			t.Errorf("%d bytes made it allocate %d", size, n)
		}
		isWhole := errors.Is(m.Err(), io.EOF)
		if !isWhole && !errors.Is(m.Err(), ErrGarbled) || isWhole && up.Len() > 0 || len(m.lanes) != len(lanes) {
			t.Errorf("ended with %v, %d lanes and %d bytes unread", m.Err(), len(m.lanes), up.Len())
		}
		for _, l := range lanes {
			got, err := io.ReadAll(l)
			if err == nil || errors.Is(err, ErrStopped) || len(got) > window || l.credit > window {
				t.Errorf("lane %d held %d bytes and a credit of %d, and ended with %v", l.id, len(got), l.credit, err)
			}
			if !bytes.HasPrefix(sent[l.id], got) || isWhole && len(got) < len(sent[l.id]) {
				t.Errorf("the %d bytes of lane %d are not the %d that were sent on it", len(got), l.id, len(sent[l.id]))
			}
		}
	})
}
