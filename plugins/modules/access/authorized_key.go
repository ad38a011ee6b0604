package access

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/plugins/internal/webclient"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// userKey is a line of an authorized_keys file.
type userKey struct{ options, kind, key, comment string }

// splitUnquoted splits at the separators that stand outside double quotes.
func splitUnquoted(text, separators string) []string {
	quoted, escaped := false, false
	return strings.FieldsFunc(text, func(r rune) bool {
		if r == '"' && !escaped {
			quoted = !quoted
		}
		escaped = r == '\\' && !escaped
		return !quoted && strings.ContainsRune(separators, r)
	})
}

func parseUserKey(line string) (k userKey, ok bool) {
	words := splitUnquoted(strings.TrimSpace(line), " \t")
	at := slices.IndexFunc(words, func(word string) bool {
		return slices.ContainsFunc([]string{"ssh-", "ecdsa-sha2-", "sk-ssh-", "sk-ecdsa-", "rsa-sha2-", "webauthn-sk-"}, func(prefix string) bool {
			return strings.HasPrefix(word, prefix)
		})
	})
	if at < 0 || at+1 == len(words) || words[0][0] == '#' {
		return k, false
	}
	return userKey{strings.Join(words[:at], " "), words[at], words[at+1], strings.Join(words[at+2:], " ")}, true
}

func (k userKey) equals(other userKey) bool {
	sorted := func(options string) []string { return slices.Sorted(slices.Values(splitUnquoted(options, ","))) }
	return k.kind == other.kind && k.comment == other.comment && slices.Equal(sorted(k.options), sorted(other.options))
}

func (k userKey) String() string {
	return strings.TrimLeft(k.options+" "+k.kind+" "+k.key+" "+k.comment, " ")
}

func authorizedKey(t *plugin.Task) error {
	keys, err := wantedUserKeys(t)
	if err != nil {
		return err
	}
	account, err := fileattr.User(t, t.String("user"))
	path := t.String("path")
	switch {
	case err != nil:
		return err
	case account == nil && t.Check && path == "":
		return errors.New("Either user must exist or you must provide full path to key file in check mode")
	case account == nil && !t.Check:
		return errors.New("Failed to lookup user " + t.String("user") + `: "getpwnam(): name not found: '` + t.String("user") + `'"`)
	case path == "":
		path = fileattr.Join(account[5], ".ssh/authorized_keys")
	}
	// The owner and mode are set only along with a change of content.
	spec := fileattr.New(t)
	edited, err := spec.Edit(fileattr.Edit{Path: path, ReplaceLink: !t.Bool("follow"), Change: func(old string, _ bool) (string, error) {
		text := editUserKeys(old, keys, t.String("state") == "present", t.Bool("exclusive"))
		if text == old || t.Check {
			return text, nil
		}
		spec.Owner, spec.Group, spec.Mode = account[2], account[3], fileattr.Exact(0o600)
		return text, prepareFolder(t, fileattr.Dir(path), account)
	}})
	if err != nil {
		return err
	}
	returnOptions(t, "user", "key", "path", "manage_dir", "state", "key_options", "exclusive", "comment", "validate_certs", "follow")
	t.Set("keyfile", path)
	if t.Has("path") {
		edited.Describe(t)
	}
	if edited.Written && t.Diff {
		t.Set("diff", value.NewDict("before_header", path, "after_header", path, "before", edited.Before, "after", edited.After))
	}
	return nil
}

func prepareFolder(t *plugin.Task, dir string, account []string) error {
	if !t.Bool("manage_dir") {
		_, err := t.One(protocol.Op{Op: protocol.OpMkdir, Path: dir, Parents: true})
		return err
	}
	_, err := t.Do(protocol.Op{Op: protocol.OpMkdir, Path: dir, Mode: new(0o700)},
		protocol.Op{Op: protocol.OpAttrs, Path: dir, Follow: true, Mode: new(0o700), Owner: account[2], Group: account[3]})
	if err != nil {
		return errors.New("Failed to create directory " + dir + " : " + err.Error())
	}
	return nil
}

func wantedUserKeys(t *plugin.Task) (keys []userKey, err error) {
	text := t.String("key")
	if scheme, _, _ := strings.Cut(text, "://"); scheme == "http" || scheme == "https" || scheme == "file" {
		if text, err = webclient.Get(t, text); err != nil {
			return nil, errors.New("Error getting key from: " + t.String("key") + ": " + err.Error())
		}
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		k, ok := parseUserKey(line)
		if !ok {
			return nil, errors.New("invalid key specified: " + line)
		}
		if t.Has("key_options") {
			k.options = strings.TrimSpace(t.String("key_options"))
		}
		if t.Has("comment") {
			k.comment = strings.Join(strings.Fields(t.String("comment")), " ")
		}
		if strings.ContainsAny(k.options, "\r\n") {
			return nil, errors.New("key_options must be on one line")
		}
		keys = append(slices.DeleteFunc(keys, func(earlier userKey) bool { return earlier.key == k.key }), k)
	}
	return keys, nil
}

// editUserKeys keeps the lines that are right as they stand, and adds the rest at the end.
func editUserKeys(text string, keys []userKey, present, exclusive bool) string {
	var kept strings.Builder
	found := map[string]bool{}
	for line := range strings.Lines(text) {
		k, ok := parseUserKey(line)
		at := slices.IndexFunc(keys, func(wanted userKey) bool { return ok && wanted.key == k.key })
		if at >= 0 && present && keys[at].equals(k) {
			found[k.key] = true
		} else if at >= 0 || present && exclusive {
			continue
		}
		kept.WriteString(line)
	}
	text = kept.String()
	for _, k := range keys {
		if present && !found[k.key] {
			text = addLine(text, k.String())
		}
	}
	return text
}
