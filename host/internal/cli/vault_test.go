package cli

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEncryptOverwritesThePlainText(t *testing.T) {
	const text = "the plain text\n"
	inProject(t, map[string]string{"pw": "one", "a": text, "linked": text, "source": text})
	if os.Chmod("a", 0o400) != nil || os.Link("linked", "twin") != nil {
		t.Fatal("cannot set up")
	}
	blocks, err := os.Open("a")
	if err != nil {
		t.Fatal(err)
	}
	defer blocks.Close()
	expectRun(t, "ansible-vault encrypt a --vault-id pw", "", 0, "")
	if left, _ := io.ReadAll(blocks); len(left) != len(text) || strings.Contains(string(left), "plain") {
		t.Errorf("the old blocks hold %q", left)
	}
	expectRun(t, "ansible-vault view a --vault-id pw", "", 0, text)

	expectRun(t, "ansible-vault encrypt linked --vault-id pw", "", 0, "a hard link still holds it")
	expectRun(t, "ansible-vault encrypt source --output copy --vault-id pw", "", 0, "")
	if contentOf(t, "twin") != text || contentOf(t, "source") != text {
		t.Error("a file that was to stay has been overwritten")
	}
}

func TestAnEditThatCannotBeSavedIsKept(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	const fillsTheDisk = "#!/bin/sh\necho more >>\"$1\"\nln -sf /dev/full \"${1##*/}\"\n"
	inProject(t, map[string]string{
		"pw": "one", "a": "text\n", "b": "text\n",
		"one-disk": fillsTheDisk, "all-disks": fillsTheDisk + `ln -s /dev/full "$1.vault"`,
	})
	t.Setenv("TMPDIR", t.TempDir())
	expectRun(t, "ansible-vault encrypt a b --vault-id pw", "", 0, "")
	keptIn := func(editor, file, form string) string {
		t.Setenv("EDITOR", editor)
		output := expectRun(t, "ansible-vault edit --vault-id pw "+file, "", 1, "no space left on device")
		match := regexp.MustCompile(`kept, ` + form + `, in (\S+)`).FindStringSubmatch(output)
		if match == nil {
			t.Fatalf("it does not say where the edit is: %s", output)
		}
		return match[1]
	}
	kept := keptIn("./one-disk", "a", "encrypted")
	expectRun(t, "ansible-vault view --vault-id pw "+kept, "", 0, "text\nmore\n")
	if _, err := os.Stat(strings.TrimSuffix(kept, ".vault")); err == nil {
		t.Error("the plain text is left too")
	}
	if got := contentOf(t, keptIn("./all-disks", "b", "as plain text")); got != "text\nmore\n" {
		t.Errorf("it kept %q", got)
	}
}
