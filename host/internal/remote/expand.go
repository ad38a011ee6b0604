package remote

import (
	"context"
	"regexp"
	"strings"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var variable = regexp.MustCompile(`\$(\w+|\{[^}]*\})`)

// ExpandPath expands $VAR and ${VAR}, then ~ and ~user, as the task's user sees
// them. As in Python, what is not known stays as it is.
func (t *Target) ExpandPath(ctx context.Context, path string) (string, error) {
	if variable.MatchString(path) {
		env, err := t.variables(ctx)
		if err != nil {
			return "", err
		}
		path = variable.ReplaceAllStringFunc(path, func(reference string) string {
			if content, set := env.At(strings.Trim(reference, "${}")).(string); set {
				return content
			}
			return reference
		})
	}
	if !strings.HasPrefix(path, "~") {
		return path, nil
	}
	user, _, _ := strings.Cut(path[1:], "/")
	home, err := t.home(ctx, user)
	if err != nil || !strings.HasPrefix(home, "/") {
		return path, err
	}
	path = strings.TrimRight(home, "/") + path[1+len(user):]
	if path == "" {
		return "/", nil
	}
	return path, nil
}

func (t *Target) variables(ctx context.Context) (*value.Dict, error) {
	result, err := t.one(ctx, protocol.Op{Op: protocol.OpEnv})
	if err != nil {
		return nil, err
	}
	return result.Value.(*value.Dict), nil
}

func (t *Target) home(ctx context.Context, user string) (string, error) {
	if home, set := t.env["HOME"]; set && user == "" {
		return home, nil
	}
	if strings.ContainsRune(user, 0) {
		return "", nil
	}
	if err := t.ready(ctx); err != nil {
		return "", err
	}
	// An executor's own stays as it is, which saves most tasks a round trip.
	if e := t.executor; user == "" && e != nil && t.checking == nil && e.home.Load() != nil {
		return *e.home.Load(), nil
	}
	result, err := t.one(ctx, protocol.Op{Op: operation.Home, Name: user})
	if user == "" && t.executor != nil && err == nil {
		t.executor.home.Store(&result.Path)
	}
	return result.Path, err
}
