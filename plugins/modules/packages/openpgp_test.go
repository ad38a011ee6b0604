package packages

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

func readTestKey(t *testing.T, name string) (*publicKey, []byte) {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	keys, err := parseKeys(text)
	if err != nil || len(keys) != 1 {
		t.Fatalf("%d keys: %v", len(keys), err)
	}
	return keys[0], text
}

// The keys, their armor and their fingerprints come from GnuPG.
func TestKeysAreReadAsGnuPGWroteThem(t *testing.T) {
	key, text := readTestKey(t, "with-subkey.asc")
	want := []string{"B7D6676A494F377ECD51F5AF8F8E3BA7878C6A9C", "36DE4EFD3C56F365370E0E1C41063B8E1FE36565"}
	if !slices.Equal(key.fingerprints, want) || key.expired() {
		t.Errorf("got %v, expired: %v", key.fingerprints, key.expired())
	}
	if !bytes.Equal(armor(key.packets), text) {
		t.Errorf("armored again it is\n%s", armor(key.packets))
	}
	saved := "\ufeff" + strings.ReplaceAll(strings.Replace(string(text), "\n", "\nComment: x\n", 1), "\n", "\r\n")
	for _, form := range [][]byte{key.packets, []byte(saved)} {
		if keys, err := parseKeys(form); err != nil || !keys[0].has("1FE36565") {
			t.Errorf("%.20q: %v", form, err)
		}
	}
	if old, _ := readTestKey(t, "expired.asc"); !old.expired() {
		t.Error("a key that ran out in 2020 has not expired")
	}
}

func TestDamagedKeysGiveAnErrorOrAnotherKey(t *testing.T) {
	key, _ := readTestKey(t, "expired.asc")
	if _, err := parseKeys([]byte("<html>not found</html>")); err == nil {
		t.Error("a web page passed for a key")
	}
	for i := range key.packets {
		damaged := slices.Clone(key.packets)
		damaged[i] = 0xff - damaged[i]
		for _, data := range [][]byte{damaged, key.packets[:i]} {
			if keys, err := parseKeys(data); err == nil && len(keys) > 0 && bytes.Equal(keys[0].packets, key.packets) {
				t.Fatalf("damage at byte %d went unseen", i)
			}
		}
	}
}
