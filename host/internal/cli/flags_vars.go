package cli

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/explain"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/yaml"
	"github.com/wasible/wasible/playbook"
	"github.com/wasible/wasible/sdk/value"
)

// extraVarsFlags is -e.
type extraVarsFlags struct {
	given []string
	parts []*value.Dict // of each, once loaded
}

func (f *extraVarsFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.given, "extra-vars", "e", nil, "set `VARS`, as key=value, YAML, JSON or @file")
}

// load returns the variables as trusted text, later ones over earlier ones.
func (f *extraVarsFlags) load(a *app, files *datafile.Loader) (*value.Dict, error) {
	all := &value.Dict{}
	for _, text := range f.given {
		if text == "" {
			continue
		}
		content, err := readExtraVars(text, files)
		if err != nil {
			return nil, err
		}
		vars, ok := content.(*value.Dict)
		if !ok {
			return nil, diag.Optionsf("Invalid extra vars option supplied. '%s' could not be made into a dictionary", text)
		}
		f.parts = append(f.parts, vars)
		all = datafile.Combine(all, vars, a.mergesHashes())
	}
	return all, nil
}

func (a *app) mergesHashes() bool { return a.config.String("DEFAULT_HASH_BEHAVIOUR") == "merge" }

func readExtraVars(text string, files *datafile.Loader) (value.Value, error) {
	switch text[0] {
	case '@':
		content, err := files.Load(config.AbsPath(text[1:]))
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("Unable to retrieve file contents. Could not find or access '%s'", config.AbsPath(text[1:]))
		}
		return content, err
	case '/', '.':
		return nil, diag.Optionsf("Please prepend extra_vars filename '%s' with '@'", text)
	case '{', '[':
		return yaml.Load([]byte(text), explain.ExtraVarsSource, value.Trusted)
	}
	pairs, err := playbook.ParseKV(text)
	if err != nil {
		return nil, diag.Parsef(value.Pos{File: explain.ExtraVarsSource}, "%w", err)
	}
	for _, key := range pairs.Keys() {
		pairs.SetAt(key, pairs.At(key), value.Pos{File: explain.ExtraVarsSource})
	}
	return value.Mark(pairs, value.Trusted), nil
}
