package accounts

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/plugins/internal/program"
)

const secondsPerDay = 24 * 60 * 60

// looksHashed reports whether text could be a crypt hash, or a mark that no password fits.
func looksHashed(text string) bool {
	if text == "*" || text == "!" || text == strings.Repeat("*", 13) {
		return true
	}
	if strings.ContainsAny(text, ":*!") {
		return false
	}
	parts := strings.Split(text, "$")
	if len(parts) == 1 {
		return len(text) == 13
	}
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./="
	if len(parts) < 3 || strings.Trim(parts[len(parts)-1], alphabet) != "" {
		return false
	}
	length, known := map[string]int{"1": 22, "5": 43, "6": 86}[parts[1]]
	return !known || len(parts[len(parts)-1]) == length
}

func (a *account) hash() string {
	if inPasswd := a.passwd.at(passwordField); len(inPasswd) > 1 {
		return inPasswd
	}
	return a.shadow.at(passwordField)
}

func (a *account) wantedHash() string {
	if a.Bool("password_lock") {
		return "!" + a.String("password")
	}
	return a.String("password")
}

// comparePassword gives a new hash, or else a new state for the lock, or neither.
func (a *account) comparePassword() (password *string, lock *bool) {
	if a.Has("password") && a.String("update_password") == "always" &&
		strings.TrimLeft(a.hash(), "!") != strings.TrimLeft(a.String("password"), "!") {
		return new(a.wantedHash()), nil
	}
	if a.Has("password_lock") && a.Bool("password_lock") != strings.HasPrefix(a.hash(), "!") {
		return nil, new(a.Bool("password_lock"))
	}
	return nil, nil
}

func (a *account) setPassword(hash string) error {
	return change(a.Task, a.name+":"+hash+"\n", "chpasswd", "-e")
}

// expiry gives the expires option in days since 1970, or "" for never.
func (a *account) expiry() (days string, set bool) {
	seconds, set := a.Options.At("expires").(float64)
	if !set || seconds < 0 {
		return "", set
	}
	return strconv.FormatFloat(math.Floor(seconds/secondsPerDay), 'f', 0, 64), true
}

func expiryDate(days string) string {
	if days == "" {
		return ""
	}
	return time.Unix(number(days)*secondsPerDay, 0).UTC().Format(time.DateOnly)
}

func (a *account) setAging() error {
	argv, fields := program.Args{"chage"}, map[int]string{}
	for _, limit := range []struct {
		option, flag string
		field        int
	}{
		{"password_expire_min", "-m", minField}, {"password_expire_max", "-M", maxField}, {"password_expire_warn", "-W", warnField},
		{"password_expire_account_disable", "-I", inactiveField},
	} {
		if days := a.String(limit.option); days != "" && days != cmp.Or(a.shadow.at(limit.field), "-1") {
			argv = append(argv, limit.flag, days)
			fields[limit.field] = days
			if days == "-1" {
				fields[limit.field] = ""
			}
		}
	}
	if a.busyBox || len(fields) == 0 {
		return editEntry(a.Task, "/etc/shadow", a.name, fields)
	}
	return a.run(argv)
}
