package lookup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/wasible/wasible/internal/pyrandom"
	"github.com/wasible/wasible/sdk/value"
)

// storedPassword is the one line of a password file: "PASSWORD[ salt=SALT[ ident=IDENT]]".
type storedPassword struct{ password, salt, ident string }

func parsePassword(text string) storedPassword {
	text = strings.TrimRight(text, " \t\r\n\v\f")
	at := strings.LastIndex(text, " salt=")
	if at < 0 {
		return storedPassword{password: text}
	}
	salt, ident, _ := strings.Cut(text[at+len(" salt="):], " ident=")
	return storedPassword{text[:at], salt, ident}
}

func (s storedPassword) String() string {
	line := s.password
	if s.salt != "" {
		line += " salt=" + s.salt
		if s.ident != "" {
			line += " ident=" + s.ident
		}
	}
	return line + "\n"
}

func password(c Context, terms []value.Value, given *value.Dict) ([]value.Value, error) {
	return eachText(terms, func(term string) ([]value.Value, error) {
		name, o, err := splitPasswordTerm(term, given)
		if err != nil {
			return nil, err
		}
		var stored storedPassword
		if path := c.SearchPath().Resolve(name); path == os.DevNull {
			stored, err = completePassword(nil, o)
		} else {
			stored, err = keepPassword(path, o)
			_, _ = c.ReadFile(path) // so that the run knows where it comes from: a plugin may have written there
		}
		if err != nil {
			return nil, err
		}
		c.Secret(stored.password)
		scheme := o.text("encrypt", "")
		if scheme == "" {
			return []value.Value{stored.password}, nil
		}
		hashOptions := value.NewDict("salt", stored.salt)
		if stored.ident != "" {
			hashOptions.Set("ident", stored.ident)
		}
		hash, err := c.Filter("ansible.builtin.password_hash", []value.Value{stored.password, scheme}, hashOptions)
		return []value.Value{hash}, err
	})
}

func splitPasswordTerm(term string, given *value.Dict) (name string, o *options, err error) {
	o = readOptions("password", given)
	name, rest, _ := strings.Cut(term, " ")
	bare, inline, err := inlineOptions(rest)
	if err != nil {
		return "", nil, err
	}
	if bare != "" {
		name += " " + bare
		if !strings.HasPrefix(term, name) {
			return "", nil, errors.New("Unrecognized value after key=value parameters given to password lookup")
		}
	}
	for _, option := range inline.Keys() {
		if !slices.Contains([]value.Value{"length", "encrypt", "chars", "ident", "seed"}, option) {
			return "", nil, fmt.Errorf("Unrecognized parameter(s) given to password lookup: %s", option)
		}
	}
	// Within the term, two commas stand for one, which comes first.
	if chars, ok := inline.At("chars").(string); ok {
		sets := strings.Split(chars, ",")
		if strings.Contains(chars, ",,") {
			sets = append([]string{","}, sets...)
		}
		inline.Set("chars", sets)
	}
	o.given.Update(inline)
	return name, o, nil
}

// keepPassword reads a password file, or makes it. The folder is locked, since
// many hosts, and other runs, may ask for the same new password at once.
func keepPassword(path string, o *options) (storedPassword, error) {
	var stored storedPassword
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return stored, err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return stored, err
	}
	defer dir.Close()
	if err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX); err != nil {
		return stored, fmt.Errorf("cannot lock %s: %w", dir.Name(), err)
	}
	var old *storedPassword
	if data, err := os.ReadFile(path); err == nil {
		old = new(parsePassword(string(data)))
	} else if !errors.Is(err, fs.ErrNotExist) {
		return stored, err
	}
	if stored, err = completePassword(old, o); err != nil || old != nil && stored == *old {
		return stored, err
	}
	return stored, replacePrivately(path, stored.String())
}

func replacePrivately(path, text string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".wasible-password-")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.WriteString(text)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

var saltSizes = map[string]int64{"bcrypt": 22, "sha256_crypt": 16, "sha512_crypt": 16}

// completePassword makes whatever old lacks.
func completePassword(old *storedPassword, o *options) (stored storedPassword, err error) {
	if old != nil {
		stored = *old
	} else if stored.password, err = newPassword(o); err != nil {
		return stored, err
	}
	scheme, ident := o.text("encrypt", ""), o.text("ident", "")
	if stored.ident != "" && ident != "" && stored.ident != ident {
		return stored, fmt.Errorf("The ident parameter provided (%s) does not match the stored one (%s).", ident, stored.ident)
	}
	if scheme != "" && stored.salt == "" {
		stored.salt = string(pick([]rune(asciiLetters+digits+"./"), cmp.Or(saltSizes[scheme], 8), secureIndex))
	}
	if scheme == "bcrypt" {
		stored.ident = cmp.Or(stored.ident, ident, "2b")
	}
	return stored, nil
}

func newPassword(o *options) (string, error) {
	chars := asciiLetters + digits + ".,:-_"
	if o.has("chars") {
		chars = ""
		for _, set := range o.list("chars") {
			chars += cmp.Or(characterSets[value.Str(set)], value.Str(set))
		}
		chars = strings.NewReplacer(`"`, "", "'", "").Replace(chars)
	}
	length := o.integer("length", 20)
	if err := cmp.Or(o.err, canPick(chars, length)); err != nil {
		return "", err
	}
	index := secureIndex
	if o.has("seed") {
		index = pyrandom.FromText(o.text("seed", "")).Below
	}
	return string(pick([]rune(chars), length, index)), nil
}
