package journal

import (
	"bytes"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/vars"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/sdk/value"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// written makes a journal of three finished tasks, and returns the size of the file after each.
func written(t *testing.T) (path string, ends []int) {
	t.Setenv(KeyVariable, filepath.Join(t.TempDir(), "state", "key"))
	path = filepath.Join(t.TempDir(), "journal")
	j, err := Create(path)
	must(t, err)
	must(t, j.Start(Run{Playbooks: []string{"site.yml"}}))
	ends = []int{int(j.end)}
	for _, task := range []string{"a", "b", "c"} {
		_, err := j.End(Visit{Key: Key{Host: "web", Path: task}}, Done, []byte("hunter2"))
		must(t, err)
		ends = append(ends, int(j.end))
	}
	must(t, j.Close())
	return path, ends
}

func entries(t *testing.T, path string) (int, error) {
	j, past, err := Open(path)
	if err != nil {
		return 0, err
	}
	must(t, j.file.Close())
	return len(past.Entries), nil
}

func TestATornEndIsDroppedAndWrittenOver(t *testing.T) {
	path, ends := written(t)
	whole, _ := os.ReadFile(path)
	for size := ends[2]; size < ends[3]; size++ {
		for _, zeros := range []int{0, 4096} {
			torn := append(whole[:size:size], make([]byte, zeros)...)
			if bytes.HasPrefix(torn, whole) {
				continue // the record happens to end in zeros
			}
			must(t, os.WriteFile(path, torn, 0o600))
			j, past, err := Open(path)
			must(t, err)
			_, err = j.End(Visit{Key: Key{Path: "d"}}, Done, nil)
			must(t, err)
			must(t, j.file.Close())
			if after, err := entries(t, path); len(past.Entries) != 2 || after != 3 {
				t.Fatalf("cut at %d with %d zeros: %d entries, then %d: %v", size, zeros, len(past.Entries), after, err)
			}
		}
	}
}

func TestDamageIsRefused(t *testing.T) {
	path, ends := written(t)
	whole, _ := os.ReadFile(path)
	damaged := [][]byte{
		append(whole[:ends[1]:ends[1]], whole[ends[2]:]...), // a record is gone
		bytes.ReplaceAll(whole, []byte("\n"), []byte("\r\n")),
	}
	for i := range ends[2] {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 0x10
		damaged = append(damaged, flipped)
	}
	for i, content := range damaged {
		if i == 0 && whole[len(whole)-1] == 0 {
			content = append(content, 1) // or it would pass for an end that the disk never got
		}
		must(t, os.WriteFile(path, content, 0o600))
		if n, err := entries(t, path); err == nil {
			t.Fatalf("damage %d was read as %d entries", i, n)
		}
	}
}

func TestRefusals(t *testing.T) {
	path, _ := written(t)
	refused := func(want string, err error) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	create := func(path string) error { _, err := Create(path); return err }
	refused("has not finished", create(path))
	j, _, err := Open(path)
	must(t, err)
	refused("another run is using it", create(path))
	must(t, j.Close())

	other := filepath.Join(t.TempDir(), "other")
	for content, want := range map[string]string{"- hosts: all\n": "not a journal", magic + "2\n" + strings.Repeat("x", 99): "newer wasible"} {
		must(t, os.WriteFile(other, []byte(content), 0o600))
		refused(want, create(other))
		if now, _ := os.ReadFile(other); string(now) != content {
			t.Errorf("%q has become %q", content, now)
		}
	}
	t.Setenv(KeyVariable, other)
	refused("64 hexadecimal digits", create(path))
	must(t, os.WriteFile(other, []byte(strings.Repeat("ab", keySize)+"\r\n"), 0o600))
	refused("not written with the key", create(path))
}

func TestFilesArePrivate(t *testing.T) {
	path, _ := written(t)
	for _, name := range []string{path, os.Getenv(KeyVariable)} {
		if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("hunter2")) || bytes.Contains(data, []byte("site.yml")) {
		t.Errorf("in the clear: %q", data)
	}
}

func TestValuesComeBackAsTheyWere(t *testing.T) {
	placed := &value.Dict{}
	placed.SetPos(value.Pos{File: "vars.yml", Line: 1, Col: 1})
	placed.SetAt("key", yaml.Vaulted{Ciphertext: "00", Pos: value.Pos{File: "vars.yml", Line: 2}}, value.Pos{File: "vars.yml", Line: 2, Col: 3})
	shared := value.NewList("twice", value.NewDict("z", 1, int64(2), nil))
	all := value.Tuple{
		nil, true, false, int64(math.MinInt64), new(big.Int).Lsh(big.NewInt(1), 80), 1.0, math.Inf(-1), "", "\xff\x00 {{ x }}",
		value.Bytes("\x00"), "a" + value.Omit + "long enough", value.Omit, value.Undefined{Message: "gone"}, value.NewList(),
		value.Time{Time: time.Date(2020, 1, 2, 3, 4, 5, 6, time.FixedZone("", 3600)), Zoned: true},
		value.Text{S: "{{ x }}", Marks: value.Trusted | value.Secret}, value.Text{S: "{{ x }}"},
		vars.Rendered{Value: shared, Marks: value.Secret}, shared, vars.Distrusted(placed), placed, "twice",
	}
	data, err := Encode(all)
	must(t, err)
	if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, all) {
		t.Errorf("got %#v, %v", got, err)
	}
	if bytes.Contains(data, []byte(value.Omit)) || bytes.Count(data, []byte("twice")) != 1 {
		t.Errorf("it holds this run's omit, or a text twice: %q", data)
	}
	for size := range data {
		if _, err := Decode(data[:size]); err == nil {
			t.Errorf("the first %d bytes were read as a value", size)
		}
	}
}
