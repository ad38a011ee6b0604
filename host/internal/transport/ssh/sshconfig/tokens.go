package sshconfig

import (
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
)

// tokens are the values of %h and its kin, by letter.
type tokens map[byte]string

var (
	percentToken = regexp.MustCompile(`%.?`)
	anyToken     = regexp.MustCompile(`%.?|\$\{[^}]*\}?`)
	shellProof   = regexp.MustCompile(`^\w[\w.:@%+,/-]*$|^[0-9a-fA-F:]*$`)
)

func hasTokens(text string) bool { return anyToken.MatchString(text) }

// tokens are as the settings stand at this line.
func (h *reading) tokens() (tokens, error) {
	name, err := h.hostName()
	local, _ := os.Hostname()
	short, _, _ := strings.Cut(local, ".")
	_, jump := splitJump(h.unlessNone("proxyjump"))
	return tokens{
		'h': name, 'n': h.alias, 'p': h.port(), 'r': h.user(), 'k': cmp.Or(h.get("hostkeyalias"), name), 'j': jump.host,
		'u': h.resolver.localUser, 'd': h.resolver.Home, 'i': strconv.Itoa(os.Getuid()), 'l': local, 'L': short,
		'C': fmt.Sprintf("%x", sha1.Sum([]byte(local+name+h.port()+h.user()+jump.host))),
	}, err
}

// unsetError names a variable that the environment lacks.
type unsetError string

func (e unsetError) Error() string { return "the environment variable " + string(e) + " is not set" }

func (t tokens) expand(text string) (string, error)        { return t.replace(percentToken, text) }
func (t tokens) expandWithEnv(text string) (string, error) { return t.replace(anyToken, text) }

func (t tokens) replace(form *regexp.Regexp, text string) (expanded string, err error) {
	expanded = form.ReplaceAllStringFunc(text, func(token string) string {
		word, failure := t.value(token)
		err = cmp.Or(err, failure)
		return word
	})
	return expanded, err
}

func (t tokens) value(token string) (string, error) {
	if token == "%%" {
		return "%", nil
	}
	if word, known := t[token[len(token)-1]]; known && token[0] == '%' {
		return word, nil
	}
	if token[0] == '%' || len(token) < 4 || !strings.HasSuffix(token, "}") {
		return "", fmt.Errorf("%q is not a token that ssh_config has here", token)
	}
	name := token[2 : len(token)-1]
	word, set := os.LookupEnv(name)
	if !set {
		return "", unsetError(name)
	}
	return word, nil
}

// expandCommand refuses names that a shell would take for more than a word:
// they may come from a dynamic inventory, and the command decides their quoting.
func (t tokens) expandCommand(command string) (string, error) {
	for _, token := range percentToken.FindAllString(command, -1) {
		letter := token[len(token)-1]
		if strings.IndexByte("hnrkj", letter) >= 0 && !shellProof.MatchString(t[letter]) {
			return "", fmt.Errorf("%q has characters that cannot go into a command", t[letter])
		}
	}
	return t.expand(command)
}

// expandTilde replaces ~ and ~user at the start of a path.
func expandTilde(path, home string) (string, error) {
	if !strings.HasPrefix(path, "~") {
		return path, nil
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if name != "" {
		account, err := user.Lookup(name)
		if err != nil {
			return "", errors.New("there is no user for the path " + path)
		}
		home = account.HomeDir
	}
	return strings.TrimSuffix(home, "/") + "/" + rest, nil
}
