package certificates

import (
	"errors"
	"fmt"

	"github.com/wasible/wasible/sdk/go/plugin"
)

// policy is the regenerate option: what may be done about a private key that is not as asked.
type policy string

const (
	never   policy = "never"
	refuse  policy = "fail"
	partial policy = "partial_idempotence"
	full    policy = "full_idempotence"
	always  policy = "always"
)

func policyOf(t *plugin.Task) policy {
	if t.Bool("force") {
		return always
	}
	return policy(t.String("regenerate"))
}

// Ansible's messages name the option wrongly, and playbooks may test for them.
const wayRound = "Will not proceed. To force regeneration, call the module with `generate` set to %s`full_idempotence` or `always`, or with `force=true`."

// unreadable says whether to replace a key that cannot be read. why is the module's wording for that.
func (p policy) unreadable(cause error, why string) (replace bool, err error) {
	switch {
	case isUnsupported(cause):
		return false, fmt.Errorf("The key is left alone, as it cannot be checked: %w", cause)
	case p == full:
		return true, nil
	}
	return false, errors.New("Unable to read the key. The key is protected with " + why + " or broken. " + fmt.Sprintf(wayRound, ""))
}

// mismatch says whether to replace a key that differs in some way.
func (p policy) mismatch(what, advice string) (replace bool, err error) {
	if p == refuse {
		return false, errors.New("Key has wrong " + what + ". " + fmt.Sprintf(wayRound, "`partial_idempotence`, ") + advice)
	}
	return p == partial || p == full, nil
}
