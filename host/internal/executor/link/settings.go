package link

import (
	"errors"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/executor"
)

// Settings are what an executor is told on its command line. None is secret.
type Settings struct {
	Key        string // the controller's, public
	Tag        string
	OnTerminal bool
	Profiles   []executor.Profile
}

// Args are the settings as words.
func (s Settings) Args() []string {
	args := []string{s.Key, s.Tag, strconv.FormatBool(s.OnTerminal)}
	for _, p := range s.Profiles {
		args = append(args, p.User+":"+strconv.FormatBool(p.IsLogin))
	}
	return args
}

// ParseSettings reads what Args has made.
func ParseSettings(args []string) (Settings, error) {
	if len(args) < 3 {
		return Settings{}, errors.New("too few arguments")
	}
	s := Settings{Key: args[0], Tag: args[1], OnTerminal: args[2] == "true"}
	for _, arg := range args[3:] {
		user, isLogin, _ := strings.Cut(arg, ":")
		s.Profiles = append(s.Profiles, executor.Profile{User: user, IsLogin: isLogin == "true"})
	}
	return s, nil
}
