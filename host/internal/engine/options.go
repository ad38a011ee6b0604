package engine

import (
	"cmp"

	"github.com/wasible/wasible/host/internal/config"
	"github.com/wasible/wasible/host/internal/selection"
)

// How many hosts run at once when forks is not set.
const (
	defaultForks = 64
	// carefulForks is Ansible's default. Teams lean on it to restart a fleet a few hosts at a time,
	// so it still holds for the tasks that can interrupt a service.
	carefulForks = 5
)

// Options are what the command line and the settings say about scheduling.
type Options struct {
	Forks         int // 0 if not set
	Tags          selection.Tags
	StartAt       string
	Check         bool
	ForceHandlers bool
	Verbosity     int
	Settings
}

// Settings are the part of Options that only ansible.cfg and the environment give.
type Settings struct {
	Strategy              string
	AnyErrorsFatal        bool
	ErrorOnMissingHandler bool
	CheckMarkers          bool
	RetryFiles            bool
	RetryFolder           string
}

// ReadSettings picks the engine's settings.
func ReadSettings(c *config.Config) Settings {
	return Settings{
		Strategy:              c.String("DEFAULT_STRATEGY"),
		AnyErrorsFatal:        c.Bool("ANY_ERRORS_FATAL"),
		ErrorOnMissingHandler: c.Bool("ERROR_ON_MISSING_HANDLER"),
		CheckMarkers:          c.Bool("CALLBACK_CHECK_MODE_MARKERS"),
		RetryFiles:            c.Bool("RETRY_FILES_ENABLED"),
		RetryFolder:           c.String("RETRY_FILES_SAVE_PATH"),
	}
}

func (o *Options) forks() int { return cmp.Or(o.Forks, defaultForks) }
