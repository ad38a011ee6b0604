package admin

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// linkGroup is what update-alternatives --display says.
type linkGroup struct {
	known, manual bool
	current, link string
	choices       map[string]*choice // by path
}

type choice struct {
	priority  int
	followers []follower
}

type follower struct{ name, link, path string }

// parseLinkGroup reads the output of dpkg's program, and of Red Hat's, which does not show links.
func parseLinkGroup(name, output string) linkGroup {
	g := linkGroup{choices: map[string]*choice{}}
	links := map[string]string{}
	var last *choice
	for _, line := range splitLines(output) {
		line = strings.TrimSpace(line)
		kind, rest, _ := strings.Cut(line, " ")
		subject, detail, dashed := strings.Cut(line, " - ")
		if _, priority, found := strings.Cut(detail, "priority "); found {
			last = &choice{}
			last.priority, _ = strconv.Atoi(priority)
			g.choices[subject] = last
		} else if dashed && subject == name {
			g.known, g.manual = true, strings.Contains(detail, "manual")
		} else if target, found := strings.CutPrefix(line, "link currently points to "); found {
			g.current = target
		} else if link, found := strings.CutPrefix(line, "link "+name+" is "); found {
			g.link = link
		} else if kind != "slave" && kind != "follower" {
			continue
		} else if name, target, found := strings.Cut(rest, ": "); found && last != nil && target != "(null)" {
			last.followers = append(last.followers, follower{name, links[name], target})
		} else if name, link, found := strings.Cut(rest, " is "); found {
			links[name] = link
		}
	}
	return g
}

func wantedFollowers(t *plugin.Task) []follower {
	items, _ := value.AsSlice(t.Options.At("subcommands"))
	followers := make([]follower, len(items))
	for i, item := range items {
		d, _ := item.(*value.Dict)
		followers[i] = follower{value.Str(d.At("name")), value.Str(d.At("link")), value.Str(d.At("path"))}
	}
	return followers
}

func (c *choice) satisfies(t *plugin.Task) bool {
	if c == nil || t.Has("priority") && t.Int("priority") != c.priority {
		return false
	}
	wanted := wantedFollowers(t)
	return !t.Has("subcommands") || len(wanted) == len(c.followers) && !slices.ContainsFunc(wanted, func(w follower) bool {
		return !slices.Contains(c.followers, w) && !slices.Contains(c.followers, follower{w.name, "", w.path})
	})
}

func (c *choice) describe(state, path, link string) *value.Dict {
	d := value.NewDict("state", state, "path", path, "priority", c.priority, "link", link)
	if len(c.followers) > 0 {
		list := value.NewList()
		for _, f := range c.followers {
			list.Items = append(list.Items, value.NewDict("name", f.name, "link", f.link, "path", f.path))
		}
		d.Set("subcommands", list)
	}
	return d
}

func alternatives(t *plugin.Task) error {
	name, target, state := t.String("name"), t.String("path"), t.String("state")
	shown, err := program.Run(t, program.Query("update-alternatives", "--display", name))
	if err != nil {
		return err
	}
	g := parseLinkGroup(name, shown.Stdout)
	existing, before := g.choices[target], value.NewDict()
	switch {
	case existing != nil && g.manual && g.current == target:
		before = existing.describe("selected", target, g.link)
	case existing != nil:
		before = existing.describe("present", target, g.link)
	case g.known:
		before.Set("state", "absent")
	}
	after := before.Clone()
	var notes []string
	if state != "absent" && !existing.satisfies(t) {
		if after, err = installAlternative(t, g); err != nil {
			return err
		}
		notes = append(notes, "Install alternative '"+target+"' for '"+name+"'.")
	}
	switch {
	case state == "selected" && (g.current != target || len(notes) > 0 && !g.manual):
		err, notes = program.Apply(t, "update-alternatives", "--set", name, target), append(notes, "Set alternative '"+target+"' for '"+name+"'.")
		after.Set("state", "selected")
	case state == "auto" && g.manual:
		err, notes = program.Apply(t, "update-alternatives", "--auto", name), append(notes, "Set alternative to auto for '"+name+"'.")
		after.Set("state", "present")
	case state == "absent" && existing != nil:
		err, notes = program.Apply(t, "update-alternatives", "--remove", name, target), append(notes, "Remove alternative '"+target+"' from '"+name+"'.")
		after = value.NewDict("state", "absent")
	}
	t.Set("msg", strings.Join(notes, " "))
	if !t.Diff {
		before, after = value.NewDict(), value.NewDict()
	}
	t.Set("diff", value.NewDict("before", before, "after", after))
	return err
}

func installAlternative(t *plugin.Task, g linkGroup) (*value.Dict, error) {
	target, link := t.String("path"), cmp.Or(t.String("link"), g.link)
	stat, err := t.One(protocol.Op{Op: protocol.OpStat, Path: target, Follow: true})
	switch {
	case err != nil:
		return nil, err
	case !stat.Info.Exists():
		return nil, errors.New("Specified path " + target + " does not exist")
	case link == "":
		return nil, errors.New("Needed to install the alternative, but unable to do so as we are missing the link")
	}
	wanted := choice{priority: 50, followers: wantedFollowers(t)}
	if t.Has("priority") {
		wanted.priority = t.Int("priority")
	} else if existing := g.choices[target]; existing != nil {
		wanted.priority = existing.priority
	}
	argv := []string{"update-alternatives", "--install", link, t.String("name"), target, strconv.Itoa(wanted.priority)}
	for _, f := range wanted.followers {
		argv = append(argv, "--slave", f.link, f.name, f.path)
	}
	return wanted.describe("present", target, link), program.Apply(t, argv...)
}
