package access

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/internal/pyre"
	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/value"
)

// hostKey is a line of a known_hosts file.
type hostKey struct{ marker, hosts, kind, key string }

func parseHostKey(line string) (k hostKey, ok bool) {
	fields := strings.Fields(line)
	if len(fields) > 0 && fields[0][0] == '@' {
		k.marker, fields = fields[0], fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return k, false
	}
	k.hosts, k.kind, k.key = fields[0], fields[1], fields[2]
	return k, true
}

func (k hostKey) hashed() bool { return strings.HasPrefix(k.hosts, "|1|") }

func (k hostKey) isFor(host string) bool {
	if k.hashed() {
		encoded, _, _ := strings.Cut(k.hosts[3:], "|")
		salt, _ := base64.StdEncoding.DecodeString(encoded)
		return hashHost(host, salt) == k.hosts
	}
	matched := false
	for pattern := range strings.SplitSeq(strings.ToLower(k.hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		if pyre.Fnmatch(host, strings.ReplaceAll(pattern, "[", "[[]")) {
			matched = true
			if negated {
				return false
			}
		}
	}
	return matched
}

func hashHost(host string, salt []byte) string {
	mac := hmac.New(sha1.New, salt)
	mac.Write([]byte(host))
	return "|1|" + base64.StdEncoding.EncodeToString(salt) + "|" + base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func knownHosts(t *plugin.Task) error {
	host, present := strings.ToLower(t.String("name")), t.String("state") == "present"
	lines, err := wantedHostKeys(t, host)
	if err != nil {
		return err
	}
	if present && len(lines) == 0 {
		return errors.New("No key specified when adding a host")
	}
	path := t.String("path")
	edited, err := fileattr.New(t).Edit(fileattr.Edit{Path: path, Change: func(text string, _ bool) (string, error) {
		if len(lines) == 0 {
			return withoutLines(text, func(k hostKey) bool { return k.marker == "" && k.isFor(host) }), nil
		}
		for _, line := range lines {
			text = editHostKey(text, host, line, present)
		}
		return text, nil
	}})
	if err != nil {
		return err
	}
	diff := value.NewDict("before_header", path, "after_header", path, "before", edited.Before, "after", edited.After)
	if !edited.Existed {
		diff.Set("before_header", "/dev/null")
	}
	t.Set("diff", diff)
	if !t.Check || !present && len(lines) > 0 && !edited.Written { // otherwise Ansible returns nothing more in check mode
		returnOptions(t, "name", "key", "path", "hash_host", "state")
		edited.Describe(t)
	}
	return nil
}

func wantedHostKeys(t *plugin.Task, host string) (lines []string, err error) {
	if t.String("key") != "" && strings.Contains(host, ",") {
		return nil, errors.New("Comma separated list of names is not supported. Please pass a single name to lookup in the known_hosts file.")
	}
	for line := range strings.Lines(t.String("key")) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		k, ok := parseHostKey(line)
		if !ok || !k.isFor(host) {
			return nil, errors.New("Host parameter does not match hashed host field in supplied key")
		}
		if t.Bool("hash_host") {
			salt := make([]byte, sha1.Size)
			_, _ = rand.Read(salt) // it never fails
			line = strings.Replace(line, k.hosts+" ", hashHost(host, salt)+" ", 1)
		}
		lines = append(lines, line)
	}
	return lines, nil
}

func withoutLines(text string, unwanted func(hostKey) bool) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
		k, ok := parseHostKey(line)
		return ok && unwanted(k)
	}), "")
}

// editHostKey adds or removes one line. A host has one plain key of each kind.
func editHostKey(text, host, line string, present bool) string {
	wanted, _ := parseHostKey(line)
	same := func(k hostKey) bool {
		if k.hashed() && wanted.hashed() && k.isFor(host) {
			k.hosts = wanted.hosts // only the salt differs
		}
		return k == wanted
	}
	if present && withoutLines(text, same) != text {
		return text
	}
	text = withoutLines(text, func(k hostKey) bool {
		return same(k) || cmp.Or(k.marker, wanted.marker) == "" && k.kind == wanted.kind && k.isFor(host)
	})
	if present {
		return addLine(text, line)
	}
	return text
}
