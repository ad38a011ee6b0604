package redact

import (
	"regexp"
	"strings"

	"github.com/wasible/wasible/sdk/value"
)

var (
	// Every secret name holds one of these, which spares most names the patterns. They are filed by first letter.
	nameHints = [256][]string{'p': {"pass", "pw", "pin", "psk", "pkcs12", "private_data"}, 's': {"secret"}, 't': {"token"}, 'k': {"key"}, 'a': {"authoriz"}, 'c': {"credential"}}

	camelHump = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	nameGap   = regexp.MustCompile(`[^a-z0-9]+`)
	// qualifiers may follow the word that makes a name secret, as in db_password_old.
	qualifiers = regexp.MustCompile(`(\d+|_(hash|hashed|b64|base64|base|hex|plain|plaintext|clear|enc|encrypted|vault|value|data|content|` +
		`string|code|old|new|current|previous|prod|production|staging|dev|test|root|admin|db|\d+))+$`)
	secretEnding = regexp.MustCompile(`(pass(word|wd|phrase|code)?|pwd?|psk|secret|token|credential|authorization|(^|_)pin|` +
		`(api|secret|access|private|priv|auth|app|client|master|session|license|licence|encrypt|encryption|signing|shared|unseal|tls|ssl|` +
		`jwt|hmac|aes|vault|ssh|deploy|account|admin|activation|cookie|gossip|join|recovery|webhook)_?key)s?$`)
	ordinaryEnding = regexp.MustCompile(`(^|_)((by|com|encom|sur|over|under|tres|low|high|band|multi|ask|ssh|kee|last|go)pass|` +
		`(first|second|last|single|multi|low|high)_pass|(apt|version|package|gpio)_pins?|` +
		`(update|min|max|num|no|ask)_?(pass|passwd|password|token)s?|server_?tokens|oldpwd)$`)
)

// IsSecretName reports whether a variable, option or key of this name holds a secret.
// The end of the name decides: db_password does, and password_file does not.
func IsSecretName(name string) bool {
	if name == "PWD" || !hasHint(name) {
		return false
	}
	if name == keyArchive || name == keyNumbers {
		return true
	}
	words := nameGap.ReplaceAllString(strings.ToLower(camelHump.ReplaceAllString(name, "${1}_$2")), "_")
	words = qualifiers.ReplaceAllString(strings.Trim(words, "_"), "")
	return secretEnding.MatchString(words) && !ordinaryEnding.MatchString(words)
}

// hasHint looks at each byte once and allocates nothing, as it is asked about every key of every result.
func hasHint(name string) bool {
	for i := range len(name) {
		for _, hint := range nameHints[name[i]|0x20] {
			if len(name)-i >= len(hint) && name[i+1]|0x20 == hint[1] && strings.EqualFold(name[i:i+len(hint)], hint) {
				return true
			}
		}
	}
	return false
}

// namesAll reports whether all within a dict of this name is secret, as in passwords: {alice: x}.
// Other dicts with a secret name may hold user names and addresses as well.
func namesAll(name string) bool {
	if !hasHint(name) {
		return false
	}
	lower := strings.ToLower(name)
	return name == keyNumbers || strings.HasSuffix(lower, "s") && !strings.HasSuffix(lower, "pass") &&
		!strings.HasSuffix(lower, "secrets") && !strings.HasSuffix(lower, "credentials") && IsSecretName(name)
}

// noSecret is what stands under a secret name without being one: a switch, a stand-in, or where the secret is kept.
var noSecret = regexp.MustCompile(`^(?:(?i:|yes|no|on|off|true|false|none|null|enabled|disabled)|\*+|` +
	NoLogOption + `|[\w.@/-]+\.(?:key|pem)|(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA.*|NOT_LOGGING_PASSWORD|__omit_place_holder__\w*|\{\{.*\}\}|(?:https?://|unix:)[^@?\s]*|` +
	`(?:~|\.\.?|/(?:etc|usr|var|opt|home|root|srv|tmp|run|mnt|data))(?:/[\w.@/-]*)?)$`)

// HoldsSecret reports whether a variable's name makes a secret of its value.
func HoldsSecret(name string, v value.Value) bool {
	text, isScalar := scalarText(v)
	return isScalar && isNamedSecret(name, text)
}

// isNamedSecret reports whether a text is secret because of its name.
func isNamedSecret(name, text string) bool {
	return IsSecretName(name) && !noSecret.MatchString(strings.TrimSpace(text))
}

// describes are the fields of a secret's record that say whose or where it is.
var describes = regexp.MustCompile(`(?i)(name|user|login|id|host|server|url|path|file|type|kind|state|mode|owner|group|namespace|` +
	`region|email|version|length|cmd|msg|start|end|delta|stderr)s?$`)

// fieldName returns what an item of a dict is called. In a pair from dict2items or with_dict, the key names the value.
func fieldName(dict *value.Dict, key value.Value) string {
	name, _ := value.AsString(key)
	if name == "value" && dict.Len() == 2 {
		if paired, isPair := value.AsString(dict.At("key")); isPair {
			return paired
		}
	}
	return name
}
