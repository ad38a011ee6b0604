package packages

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

func rpmKey(t *plugin.Task) error {
	source := t.String("key")
	id, isID := normalKeyID(source)
	var batch program.Batch
	var file *program.Answer
	imported := batch.Add(program.Query("rpm", "-q", "gpg-pubkey", "--qf", `%{NAME}-%{VERSION}-%{RELEASE}\n%{DESCRIPTION}\n\f`))
	if !isID && !isURL(source) {
		file = batch.Add(program.Read(source))
	}
	batch.Send(t)
	out, err := imported.Output() // the status is 1 while there are no keys
	if err != nil {
		return err
	}
	var keys []*publicKey
	if !isID {
		if keys, err = readRPMKeys(t, source, file); err != nil {
			return err
		}
		id = keys[0].ids[0]
	}
	holder := ""
	for record := range strings.SplitSeq(out.Stdout, "\f") {
		have, _ := parseKeys([]byte(record)) // one that cannot be read is not the task's
		if slices.ContainsFunc(have, func(key *publicKey) bool { return key.has(id) }) {
			holder, _, _ = strings.Cut(record, "\n")
		}
	}
	switch present := t.String("state") == "present"; {
	case present == (holder != ""):
		return nil
	case present:
		err = importRPMKeys(t, keys)
	case !t.Check:
		_, err = program.Ask(t, program.Change("rpm", "--erase", "--allmatches", holder)).Text()
	}
	t.Set("changed", err == nil)
	return err
}

func readRPMKeys(t *plugin.Task, source string, file *program.Answer) (keys []*publicKey, err error) {
	var data []byte
	if file == nil {
		if data, err = download(t, source); err != nil {
			return nil, errors.New("failed to fetch key: " + err.Error())
		}
	} else {
		data = file.Data
		if file.Error != nil {
			return nil, errors.New("Not a valid key " + source + ": " + file.Error.Message)
		}
	}
	if keys, err = parseKeys(data); err != nil || len(keys) == 0 {
		return nil, errors.New("Not a public key: " + source)
	}
	return keys, nil
}

func importRPMKeys(t *plugin.Task, keys []*publicKey) error {
	if len(keys) == 0 {
		return errors.New("When importing a key, a valid file must be given")
	}
	var wanted []string
	for _, text := range t.Strings("fingerprint") {
		if want, _ := normalKeyID(text); want != "" {
			wanted = append(wanted, want)
		}
	}
	if wanted != nil && !slices.Contains(wanted, keys[0].fingerprints[0]) {
		return errors.New("The specified fingerprint, '" + strings.Join(wanted, "', '") + "', does not match the key fingerprint '" + keys[0].fingerprints[0] + "'")
	}
	if t.Check {
		return nil
	}
	// rpm gets the very bytes that were checked, not a second download.
	path, err := tempPath(t, "key.asc")
	if err != nil {
		return err
	}
	write := protocol.Op{Op: protocol.OpWrite, Path: path}
	for _, key := range keys {
		write.Data = append(write.Data, armor(key.packets)...)
	}
	if _, err = t.One(write); err == nil {
		_, err = program.Ask(t, program.Change("rpm", "--import", path)).Text()
	}
	return err
}
