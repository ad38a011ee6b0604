package packages

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

const mainKeyring = "/etc/apt/trusted.gpg"

// keyring is one of apt's files of trusted keys.
type keyring struct {
	path, digest string
	keys         []*publicKey
}

// readKeyrings returns the ring that takes new keys first.
func readKeyrings(t *plugin.Task) ([]*keyring, error) {
	paths := []string{cmp.Or(t.String("keyring"), mainKeyring)}
	if !t.Has("keyring") {
		parts, err := t.One(protocol.Op{Op: protocol.OpGlob, Path: mainKeyring + ".d/*"})
		if err != nil {
			return nil, err
		}
		for _, path := range parts.Paths {
			if strings.HasSuffix(path, ".gpg") || strings.HasSuffix(path, ".asc") {
				paths = append(paths, path)
			}
		}
	}
	var batch program.Batch
	files := make([]*program.Answer, len(paths))
	for i, path := range paths {
		files[i] = batch.Add(program.Read(path))
	}
	batch.Send(t)
	var rings []*keyring
	for i, path := range paths {
		ring := &keyring{path: path, digest: cmp.Or(files[i].Digest, protocol.Absent)}
		_, err := files[i].Content()
		if err == nil {
			ring.keys, err = parseKeys(files[i].Data)
		}
		if err != nil && i == 0 {
			return nil, errors.New("Unable to list public keys: " + path + ": " + err.Error())
		} else if err != nil { // apt passes over such a file too
			t.Warn(path + " is left alone: " + err.Error())
			continue
		}
		rings = append(rings, ring)
	}
	return rings, nil
}

func (r *keyring) save(t *plugin.Task) error {
	op := protocol.Op{Op: protocol.OpWrite, Path: r.path, IfDigest: r.digest, Follow: true}
	for _, key := range r.keys {
		op.Data = append(op.Data, key.packets...)
	}
	switch {
	case len(r.keys) == 0 && r.path != mainKeyring:
		op = protocol.Op{Op: protocol.OpRemove, Path: r.path}
	case strings.HasSuffix(r.path, ".asc"):
		op.Data = armor(op.Data)
	}
	if r.digest == protocol.Absent {
		op.Mode = new(0o644) // apt reads it as an unprivileged user
	}
	_, err := t.One(op)
	return err
}

// liveIDs leaves out expired keys, so that a renewed one is imported again.
func liveIDs(rings []*keyring, digits int) []string {
	var ids []string
	for _, ring := range rings {
		for _, key := range ring.keys {
			for _, id := range key.ids {
				if !key.expired() {
					ids = append(ids, lastDigits(id, digits))
				}
			}
		}
	}
	return ids
}

func aptKey(t *plugin.Task) error {
	id, keys, err := identifyKey(t)
	if err != nil {
		return err
	}
	rings, err := readKeyrings(t)
	if err != nil {
		return err
	}
	longID := lastDigits(id, 16)
	before := liveIDs(rings, len(longID))
	t.Set("id", cmp.Or(t.String("id"), id))
	t.Set("short_id", lastDigits(id, 8))
	t.Set("fp", longID)
	t.Set("key_id", id)
	t.Set("before", before)
	var changed bool
	if t.String("state") == "absent" {
		changed, err = dropKey(t, rings, longID)
	} else {
		changed = !slices.Contains(before, longID)
		if changed && !t.Check {
			err = importKey(t, rings[0], id, keys)
		}
	}
	if changed && err == nil {
		t.Changed()
		if !t.Check {
			t.Set("after", liveIDs(rings, len(longID)))
		}
	}
	return err
}

// identifyKey fetches the key only if the task gives no id.
func identifyKey(t *plugin.Task) (id string, keys []*publicKey, err error) {
	switch {
	case t.String("id") != "":
		id, ok := normalKeyID(t.String("id"))
		if !ok {
			return "", nil, errors.New("Invalid key_id")
		}
		return id, nil, nil
	case t.String("keyserver") != "":
		return "", nil, errors.New("Missing key_id, required with keyserver.")
	}
	if keys, err = fetchKeys(t, ""); err != nil {
		return "", nil, err
	}
	return keys[0].ids[0], keys, nil
}

func fetchKeys(t *plugin.Task, id string) (keys []*publicKey, err error) {
	data := []byte(t.String("data"))
	switch {
	case t.String("keyserver") != "":
		return askKeyserver(t, t.String("keyserver"), id)
	case t.String("file") != "":
		data, err = t.ReadFile(t.String("file"))
	case t.String("url") != "":
		data, err = download(t, t.String("url"))
	case len(data) == 0:
		return nil, errors.New("No key to add: give one of data, file, keyserver and url")
	}
	if err != nil {
		return nil, err
	}
	if keys, err = parseKeys(data); err != nil || len(keys) == 0 {
		return nil, errors.New("Unable to extract key: " + cmp.Or(err, errNotAKey).Error())
	}
	return keys, nil
}

// askKeyserver speaks HKP, and takes only the key that it asked for.
func askKeyserver(t *plugin.Task, server, id string) ([]*publicKey, error) {
	if !isURL(server) {
		server = "hkp://" + server
	}
	address, err := url.Parse(server)
	if err != nil {
		return nil, err
	}
	if address.Scheme == "hkp" && address.Port() == "" {
		address.Host += ":11371"
	}
	address.Scheme = strings.Replace(address.Scheme, "hkp", "http", 1)
	address.Path, address.RawQuery = "/pks/lookup", "op=get&options=mr&search=0x"+id
	data, err := download(t, address.String())
	if err != nil {
		return nil, errors.New("Error fetching key " + id + " from keyserver: " + err.Error())
	}
	keys, err := parseKeys(data)
	keys = slices.DeleteFunc(keys, func(key *publicKey) bool { return !key.has(id) })
	if err == nil && len(keys) == 0 {
		err = errors.New("Key " + id + " not found on keyserver " + address.Host)
	}
	return keys, err
}

func importKey(t *plugin.Task, ring *keyring, id string, keys []*publicKey) (err error) {
	if keys == nil {
		if keys, err = fetchKeys(t, id); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(keys, func(key *publicKey) bool { return key.has(id) && !key.expired() }) {
		t.Changed() // as in Ansible, which finds this out only after importing them
		return errors.New("failed to add the key: " + id + " is not among the keys given, or has expired")
	}
	for _, key := range keys {
		ring.keys = slices.DeleteFunc(ring.keys, func(old *publicKey) bool { return old.fingerprints[0] == key.fingerprints[0] })
		ring.keys = append(ring.keys, key)
	}
	return ring.save(t)
}

func dropKey(t *plugin.Task, rings []*keyring, id string) (changed bool, err error) {
	for _, ring := range rings {
		had := len(ring.keys)
		ring.keys = slices.DeleteFunc(ring.keys, func(key *publicKey) bool { return key.has(id) })
		if len(ring.keys) == had {
			continue
		}
		changed = true
		if !t.Check {
			if err := ring.save(t); err != nil {
				return true, err
			}
		}
	}
	return changed, nil
}
