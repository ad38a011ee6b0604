package admin

import (
	"cmp"
	"errors"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

const zoneFolder = "/usr/share/zoneinfo/"

// clock is read from the files that timedatectl reads, which is far quicker than asking it.
type clock struct {
	zone, hardware                      string
	systemd, zoneKnown, debian, sysconf bool
}

func readClock(t *plugin.Task) (clock, error) {
	var c clock
	s, wanted := survey.New(&t.Host), t.String("name")
	err := s.Run(func() {
		zoneFile := survey.Literal(zoneFolder + wanted)
		isFolder := s.Exists(zoneFile + "/*")
		c.systemd, c.zoneKnown = s.Exists("/run/systemd/system"), s.Exists(zoneFile) && !isFolder
		c.debian, c.sysconf = s.Exists("/etc/timezone"), s.Exists("/etc/sysconfig/clock")
		c.hardware = "UTC"
		if strings.Contains(s.File("/etc/adjtime"), "LOCAL") {
			c.hardware = "local"
		}
		_, linked, _ := strings.Cut(s.Link("/etc/localtime"), "zoneinfo/")
		named := s.File("/etc/timezone")
		c.zone = cmp.Or(linked, "n/a")
		switch {
		case s.Waiting() || c.systemd:
		case named != "" && named != wanted:
			c.zone = named
		case linked == "" && c.zoneKnown && s.File("/etc/localtime") == s.File(zoneFolder+wanted):
			c.zone = wanted
		}
	})
	return c, err
}

func timezone(t *plugin.Task) error {
	c, err := readClock(t)
	if err != nil {
		return err
	}
	if t.Has("name") && !c.zoneKnown {
		return errors.New("Error message:\ngiven timezone \"" + t.String("name") + "\" is not available")
	}
	before, after := value.NewDict(), value.NewDict()
	var done []string
	for _, setting := range []struct {
		option, current string
		set             func(*plugin.Task, string) (string, error)
	}{{"name", c.zone, c.setZone}, {"hwclock", c.hardware, c.setHardware}} {
		if !t.Has(setting.option) {
			continue
		}
		wanted := t.String(setting.option)
		before.Set(setting.option, setting.current)
		after.Set(setting.option, wanted)
		if wanted == setting.current {
			continue
		}
		t.Changed()
		if !t.Check {
			step, err := setting.set(t, wanted)
			if err != nil {
				return err
			}
			done = append(done, step)
			t.Set("msg", strings.Join(done, "\n"))
		}
	}
	t.Set("diff", value.NewDict("before", before, "after", after))
	return nil
}

func executed(t *plugin.Task, argv ...string) (string, error) {
	return "executed `" + strings.Join(argv, " ") + "`", program.Apply(t, argv...)
}

func (c clock) setZone(t *plugin.Task, zone string) (string, error) {
	if c.systemd {
		return executed(t, "timedatectl", "set-timezone", zone)
	}
	_, err := t.One(protocol.Op{Op: protocol.OpLink, Path: "/etc/localtime", From: zoneFolder + zone})
	if err == nil && c.debian {
		err = editFile(t, "/etc/timezone", func(string) string { return zone + "\n" })
	}
	if err == nil && c.sysconf {
		err = editFile(t, "/etc/sysconfig/clock", func(old string) string {
			lines := strings.Split(old, "\n")
			for i, line := range lines {
				if key, _, _ := strings.Cut(line, "="); key == "ZONE" || key == "TIMEZONE" {
					lines[i] = key + `="` + zone + `"`
				}
			}
			return strings.Join(lines, "\n")
		})
	}
	return "linked /etc/localtime to " + zoneFolder + zone, err
}

func (c clock) setHardware(t *plugin.Task, mode string) (string, error) {
	if c.systemd {
		return executed(t, "timedatectl", "set-local-rtc", map[string]string{"local": "yes", "UTC": "no"}[mode])
	}
	return executed(t, "hwclock", "--systohc", map[string]string{"local": "--localtime", "UTC": "--utc"}[mode])
}
