package commands

import (
	"slices"
	"strings"

	"github.com/wasible/wasible/plugins/internal/fileattr"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func environment(t *plugin.Task) (*value.Dict, error) {
	result, err := t.One(protocol.Op{Op: protocol.OpEnv, Name: "*"})
	env, _ := result.Value.(*value.Dict)
	return env, err
}

// expandWords replaces $NAME, ${NAME} and a leading ~ or ~user. What has no value stays.
func expandWords(t *plugin.Task, words []string) ([]string, error) {
	if !slices.ContainsFunc(words, func(w string) bool { return strings.Contains(w, "$") || strings.HasPrefix(w, "~") }) {
		return words, nil
	}
	env, err := environment(t)
	if err != nil {
		return nil, err
	}
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = expandHome(t, expandVariables(word, env), env)
	}
	return expanded, nil
}

func expandVariables(word string, env *value.Dict) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(word, "$")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		name, length := variableName(after)
		if text, ok := env.At(name).(string); ok {
			out.WriteString(text)
		} else {
			out.WriteString("$" + after[:length])
		}
		word = after[length:]
	}
}

// variableName reads NAME or {NAME} at the start of text.
func variableName(text string) (name string, length int) {
	if strings.HasPrefix(text, "{") {
		if end := strings.IndexByte(text, '}'); end > 0 {
			return text[1:end], end + 1
		}
	}
	rest := strings.TrimLeftFunc(text, func(r rune) bool {
		return r == '_' || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
	})
	length = len(text) - len(rest)
	return text[:length], length
}

func expandHome(t *plugin.Task, word string, env *value.Dict) string {
	if !strings.HasPrefix(word, "~") {
		return word
	}
	user, _, _ := strings.Cut(word[1:], "/")
	home, _ := env.At("HOME").(string)
	if user != "" {
		fields, _ := fileattr.User(t, user)
		if fields == nil || fields[0] != user {
			return word
		}
		home = fields[5]
	}
	if home == "" {
		return word
	}
	if expanded := strings.TrimRight(home, "/") + word[1+len(user):]; expanded != "" {
		return expanded
	}
	return "/"
}
