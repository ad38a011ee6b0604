package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/internal/datafile"
	"github.com/wasible/wasible/inventory"
	"github.com/wasible/wasible/sdk/value"
)

// inventoryFlags are -i and --limit.
type inventoryFlags struct {
	sources []string
	limit   string
}

func (f *inventoryFlags) addTo(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&f.sources, "inventory", "i", nil, "an inventory `SOURCE`: a file, a folder, a script, or hosts with commas")
	alias(flags, "inventory", "inventory-file")
	flags.StringVarP(&f.limit, "limit", "l", "", "use only the hosts that match `PATTERN` or are listed in @file")
}

// inventoryOptions are the settings for load.
func (a *app) inventoryOptions(files *datafile.Loader, extraVars *value.Dict) inventory.Options {
	c := a.config
	return inventory.Options{
		ReadFile:     files.ReadSource,
		CheckTrusted: files.CheckTrusted,
		Warn:         a.warn,
		ExtraVars:    extraVars,
		UseExtraVars: c.Bool("INVENTORY_USE_EXTRA_VARS"),
		Plugins:      c.List("INVENTORY_ENABLED"),
		IgnoreExtensions: slices.DeleteFunc(c.List("INVENTORY_IGNORE_EXTS"), func(ending string) bool {
			return ending == ".ini" && a.generation.ReadsINI && !c.Given("INVENTORY_IGNORE_EXTS")
		}),
		IgnorePatterns:      c.List("INVENTORY_IGNORE_PATTERNS"),
		VarsExtensions:      c.List("YAML_FILENAME_EXTENSIONS"),
		VarsEnabled:         c.List("VARIABLE_PLUGINS_ENABLED"),
		Precedence:          c.List("VARIABLE_PRECEDENCE"),
		MergeHashes:         a.mergesHashes(),
		InvalidGroupChars:   c.String("TRANSFORM_INVALID_GROUP_CHARS"),
		PatternMismatch:     c.String("HOST_PATTERN_MISMATCH"),
		UnparsedIsFailed:    c.Bool("INVENTORY_UNPARSED_IS_FAILED"),
		AnyUnparsedIsFailed: c.Bool("INVENTORY_ANY_UNPARSED_IS_FAILED"),
		NoUnparsedWarning:   !c.Bool("INVENTORY_UNPARSED_WARNING"),
	}
}

// paths are the sources that the flags give, or else the settings.
func (f *inventoryFlags) paths(a *app) []string {
	if len(f.sources) == 0 {
		return a.config.List("DEFAULT_HOST_LIST")
	}
	sources := slices.Clone(f.sources)
	for i, source := range sources {
		if source != "" && !strings.Contains(source, ",") {
			sources[i] = config.AbsPath(source)
		}
	}
	return sources
}

// load reads the inventory and applies the limit.
func (f *inventoryFlags) load(a *app, options inventory.Options) (*inventory.Inventory, error) {
	inv, err := inventory.Load(f.paths(a), options)
	if err != nil {
		return nil, err
	}
	return inv, inv.SetLimit(f.limit)
}

var errNoTargets = errors.New("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")

// targets selects the hosts of a run. Matching none is errNoTargets, unless the inventory is empty.
func (a *app) targets(inv *inventory.Inventory, pattern string) ([]string, error) {
	everyone, err := inv.SelectUnlimited("all")
	if err != nil {
		return nil, err
	}
	if len(everyone) == 0 && a.config.Bool("LOCALHOST_WARNING") && !slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, pattern) {
		a.warn("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
	hosts, err := inv.Select(pattern)
	if err == nil && len(hosts) == 0 && len(everyone) > 0 {
		err = errNoTargets
	}
	return hosts, err
}
