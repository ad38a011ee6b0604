package certificates

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

// input is what a task gives either as PREFIXpath or as PREFIXcontent.
type input struct{ prefix, what string }

var (
	keyInput       = input{"privatekey_", "private key"}
	requestInput   = input{"csr_", "certificate signing request"}
	authorityInput = input{"ownca_", "CA certificate"}
	caKeyInput     = input{"ownca_privatekey_", "CA private key"}
)

func (in input) given(t *plugin.Task) bool {
	return t.Has(in.prefix+"path") || t.Has(in.prefix+"content")
}

func (in input) read(t *plugin.Task) ([]byte, error) {
	if t.Has(in.prefix + "content") {
		return []byte(t.String(in.prefix + "content")), nil
	}
	path := t.String(in.prefix + "path")
	content, err := t.ReadFile(path)
	if plugin.Code(err) == protocol.NotFound {
		return nil, fmt.Errorf("The %s file %s does not exist", in.what, path)
	}
	return content, err
}

// load reads an input and parses it.
func load[T any](t *plugin.Task, in input, parse func([]byte) (*T, error)) (*T, error) {
	content, err := in.read(t)
	if err != nil {
		return nil, err
	}
	result, err := parse(content)
	return result, in.explain(err)
}

func (in input) explain(err error) error {
	if err == nil || errors.Is(err, keys.ErrPassphrase) {
		return err
	}
	return fmt.Errorf("The %s cannot be read: %w", in.what, err)
}

// key reads a private key with PREFIXpassphrase.
func (in input) key(t *plugin.Task) (*keys.Private, error) {
	return load(t, in, func(content []byte) (*keys.Private, error) {
		return keys.ParsePrivate(content, t.String(in.prefix+"passphrase"))
	})
}

// existing returns the content option of a module that keeps no file, or nil.
func existing(t *plugin.Task) []byte {
	if !t.Has("content") {
		return nil
	}
	return []byte(t.String("content"))
}

// hostTime reads the host's clock. If that is behind ours, a certificate that began by ours would not be valid there yet.
func hostTime(t *plugin.Task) time.Time {
	printed, _ := program.Ask(t, program.Query("date", "+%s")).Text() // a host without the program is taken to be on time
	if seconds, err := strconv.ParseInt(strings.TrimSpace(printed), 10, 64); err == nil {
		return time.Unix(seconds, 0)
	}
	return time.Now().Truncate(time.Second)
}

// isUnsupported tells what we cannot read from what is broken. Only the latter may be replaced.
func isUnsupported(err error) bool { return errors.Is(err, errors.ErrUnsupported) }
