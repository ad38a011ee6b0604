package packages

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
)

const aptBindings = "python3-apt"

// cacheAge asks when the package lists were last fetched.
type cacheAge struct{ stamp, lists *program.Answer }

func askCacheAge(batch *program.Batch) cacheAge {
	return cacheAge{
		batch.Add(program.Stat("/var/lib/apt/periodic/update-success-stamp")),
		batch.Add(program.Stat("/var/lib/apt/lists")),
	}
}

func (a cacheAge) time() int64 {
	for _, answer := range []*program.Answer{a.stamp, a.lists} {
		if answer.Info.Exists() {
			return int64(answer.Info.Mtime)
		}
	}
	return 0
}

func (j *aptJob) wantsFreshCache() bool {
	return j.Bool("update_cache") || j.Int("cache_valid_time") != 0
}

func (j *aptJob) reportCache() {
	j.Set("cache_updated", j.cacheUpdated)
	j.Set("cache_update_time", j.cacheTime)
}

// needsFirstFetch reports whether the task cannot do its work with the lists that the host has.
// Playbooks get away with that where python3-apt is missing, as Ansible fetches the lists to install it.
func (j *aptJob) needsFirstFetch(upgrade bool) bool {
	if j.Has("update_cache") && !j.Bool("update_cache") || j.Check || j.dpkg.get(aptBindings).installed() {
		return false
	}
	lacking := slices.DeleteFunc(slices.Clone(j.specs), j.satisfied)
	state := j.String("state")
	if !upgrade && (state == "absent" || state == "present" && len(lacking) == 0 && j.String("deb") == "") {
		return false
	}
	lists := program.Ask(j.Task, protocol.Op{Op: protocol.OpGlob, Path: "/var/lib/apt/lists/*Packages*"})
	return lists.Error == nil && len(lists.Paths) == 0 || slices.ContainsFunc(lacking, func(spec aptSpec) bool {
		policy, err := j.policy(spec.name)
		return err == nil && policy == nil && !spec.isWildcard()
	})
}

// refreshCache fetches the package lists if they are too old, and looks at the packages again.
func (j *aptJob) refreshCache(upgrade bool) error {
	valid := int64(j.Int("cache_valid_time"))
	due := j.wantsFreshCache() && (valid <= 0 || j.cacheTime+valid < j.now)
	if !due && !j.needsFirstFetch(upgrade) {
		return nil
	}
	if j.Check {
		j.cacheUpdated = true
		return nil
	}
	before := j.cacheTime
	if err := updateAptCache(j.Task); err != nil {
		return err
	}
	err := j.inspect()
	j.cacheUpdated = due && j.cacheTime != before
	return err
}

func updateAptCache(t *plugin.Task) error {
	tries := max(t.Int("update_cache_retries"), 1)
	for try := 1; ; try++ {
		out, err := runUnlocked(t, aptCommand("apt-get", "update", "-q"))
		// A server that cannot be reached is only a warning to apt-get.
		if err != nil || out.RC == 0 && !strings.Contains(out.Stderr, "Some index files failed to download") {
			return err
		}
		if t.Has("lock_timeout") && strings.Contains(out.Stderr, "E: Unable to lock directory") {
			return errors.New("Failed to lock apt for exclusive operation: " + strings.TrimSpace(out.Stderr))
		}
		if try == tries {
			return errors.New("Failed to update apt cache: " + strings.TrimSpace(out.Stderr) + " (tried " + strconv.Itoa(tries) + " times)")
		}
		delay := float64(min(1<<min(try-1, 20), t.Int("update_cache_retry_max_delay"))) + rand.Float64()
		if _, err := t.One(protocol.Op{Op: protocol.OpSleep, Timeout: delay}); err != nil {
			return err
		}
	}
}
