package certificates

import (
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/pki/keys"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
)

// place says where a search for primes may run. In WebAssembly it takes some twenty times as long as in OpenSSL,
// and all hosts would queue for the controller's processors.
type place bool

const (
	hostOrController place = false
	controllerOnly   place = true
)

// openssl returns what the program prints on the first machine where it succeeds, or nil.
func (p place) openssl(t *plugin.Task, args ...string) []byte {
	op := program.Query(append([]string{"openssl"}, args...)...)
	machines := []bool{false, true}
	if p == controllerOnly {
		machines = machines[1:]
	}
	for _, op.Controller = range machines {
		result, err := t.One(op)
		if err == nil && result.RC == 0 {
			return result.Stdout
		}
		t.Log("openssl " + strings.Join(args, " ") + " is of no use on the " + map[bool]string{false: "host", true: "controller"}[op.Controller])
	}
	return nil
}

// generate makes a private key.
func (p place) generate(t *plugin.Task, spec keys.Spec) (*keys.Private, error) {
	const quickDSA = 1024 // and OpenSSL would give it a subgroup that SSH cannot use
	if err := spec.Check(); err != nil {
		return nil, err
	}
	var made []byte
	switch size := strconv.Itoa(spec.Size); {
	case spec.Type == keys.RSA:
		made = p.openssl(t, "genrsa", size)
	case spec.Type == keys.DSA && spec.Size > quickDSA:
		made = p.openssl(t, "dsaparam", "-genkey", size)
	}
	if key, err := keys.ParsePrivate(made, ""); err == nil && spec.Fits(key.Public) {
		return key, nil
	}
	return spec.Generate()
}
