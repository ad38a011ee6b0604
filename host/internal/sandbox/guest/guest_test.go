package guest

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// ping calls the host with the first byte of its memory, and returns that byte.
const ping = "\x00asm\x01\x00\x00\x00" +
	"\x01\x0c\x02\x60\x02\x7f\x7f\x01\x7f\x60\x01\x7f\x01\x7e" + "\x02\x10\x01\x07wasible\x04call\x00\x00" +
	"\x03\x02\x01\x01" + "\x05\x03\x01\x00\x01" + "\x07\x19\x02\x06memory\x02\x00\x0cwasible_call\x00\x01" +
	"\x0a\x10\x01\x0e\x00\x41\x00\x41\x01\x10\x00\x1a\x03\x40\x0b\x42\x01\x0b"

type slowHost time.Duration

func (h slowHost) Log(string) {}

func (h slowHost) Exchange([]byte) ([]byte, error) {
	time.Sleep(time.Duration(h))
	return nil, nil
}

func runPing(t *testing.T, limits *Limits, cache string, host Host) {
	t.Helper()
	program, err := Compile([]byte(ping), limits, cache)
	if err != nil {
		t.Fatal(err)
	}
	instance := program.NewInstance()
	defer instance.Close()
	if response, err := instance.Call(context.Background(), "", nil, host); err != nil || len(response) != 1 {
		t.Fatalf("got %q, %v", response, err)
	}
}

func TestWaitingForTheHostIsNotGuestTime(t *testing.T) {
	runPing(t, &Limits{Memory: 1 << 20, Time: time.Second, Output: 10}, "", slowHost(1200*time.Millisecond))
}

func cacheFiles(t *testing.T, cache string) []string {
	t.Helper()
	runPing(t, nil, cache, slowHost(0))
	files, _ := filepath.Glob(cache + "/*/code/*/*")
	return files
}

func TestACorruptCacheIsRebuilt(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	file := cacheFiles(t, cache)[0]
	good, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for at := 0; at < len(good); at += 7 {
		bad := []byte(string(good))
		bad[at] ^= 0x40
		if err := os.WriteFile(file, bad, 0o600); err != nil {
			t.Fatal(err)
		}
		if now, _ := os.ReadFile(cacheFiles(t, cache)[0]); string(now) != string(good) {
			t.Fatalf("a change of byte %d was not repaired", at)
		}
	}
}

func TestAMissNeverRunsTheOutline(t *testing.T) {
	cache := filepath.Join(t.TempDir(), "cache")
	file := cacheFiles(t, cache)[0]
	before, _ := os.Stat(file)
	if after, _ := os.Stat(cacheFiles(t, cache)[0]); !os.SameFile(before, after) || !before.ModTime().Equal(after.ModTime()) {
		t.Error("a warm cache was written again")
	}
	// As if another processor's code had been sealed.
	entry := cacheEntry(filepath.Join(file, "../../.."))
	if os.Rename(file, file+"0") != nil || os.WriteFile(entry.sealFile(), []byte(entry.fingerprint()), 0o600) != nil {
		t.Fatal("cannot set up")
	}
	cacheFiles(t, cache)
	if files := cacheFiles(t, cache); len(files) != 1 || files[0] != file {
		t.Errorf("the cache has %q", files)
	}
}

func TestAnUnfitCacheIsNotUsed(t *testing.T) {
	shared, blocked := t.TempDir(), filepath.Join(t.TempDir(), "file")
	if os.Chmod(shared, 0o777) != nil || os.WriteFile(blocked, nil, 0o600) != nil {
		t.Fatal("cannot set up")
	}
	for _, cache := range []string{shared, blocked + "/cache"} {
		if files := cacheFiles(t, cache); files != nil {
			t.Errorf("it wrote %q", files)
		}
	}
}

func FuzzHarden(f *testing.F) {
	f.Add([]byte(ping))
	f.Fuzz(func(t *testing.T, wasm []byte) {
		hardened, err := harden(wasm)
		if err != nil {
			return
		}
		if again, err := harden(hardened); err != nil || shapeOf(again).isDirect() != shapeOf(wasm).isDirect() {
			t.Fatalf("its own output gave %+v, %v", shapeOf(again), err)
		}
	})
}
