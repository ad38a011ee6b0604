package resume

import (
	"maps"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/journal"
	"github.com/wasible/wasible/sdk/value"
)

// comparison holds the playbooks as they are now against the places in a journal.
type comparison struct {
	recorder   *Recorder
	past       *journal.Past
	entries    []*journal.Entry
	progress   map[string]*journal.Entry // by path: something at or below it that must not be repeated
	last       map[string]string         // by host: the path at which it stopped
	editable   map[written]bool          // the tasks at which a host stopped, and all around them
	seen       map[string]bool
	recognised []*place
}

// written is a node in its file, at however many places it is used.
type written struct {
	file, whole string
	line        int
}

func writtenAt(p journal.Place) written { return written{p.File, p.Whole, p.Line} }

// comparePlaybooks refuses changes that leave a host's position unclear, and returns the places that it knew again.
// It loads a copy of its own, because following an include changes a play.
func (r *Recorder) comparePlaybooks(paths []string) ([]*place, error) {
	c := r.newComparison()
	for number, path := range paths {
		plays, err := r.parts.Loader.Load(path)
		if err != nil {
			return nil, err
		}
		for i := range plays {
			if err := c.play(playPlace(number, plays, i)); err != nil {
				return nil, err
			}
		}
	}
	for _, entry := range c.entries {
		if entry.HasProgress() && !c.seen[entry.Path] && !strings.HasSuffix(entry.Path, factsMark) {
			was := c.past.Places[entry.Path]
			return nil, r.refusal(value.Pos{}, "%s, which %s had run at %s:%d, has been removed or moved",
				was.Title, entry.Host, was.File, was.Line)
		}
	}
	return c.recognised, nil
}

func (r *Recorder) newComparison() *comparison {
	c := &comparison{
		recorder: r, past: r.history.past, entries: r.history.past.InOrder(), progress: map[string]*journal.Entry{}, last: map[string]string{},
		editable: map[written]bool{}, seen: map[string]bool{},
	}
	for _, entry := range c.entries {
		for path := entry.Path; path != "" && entry.HasProgress() && c.progress[path] == nil; path = above(path) {
			c.progress[path] = entry
		}
		for path := entry.Path; path != "" && !entry.IsFinal() && r.history.isStop(entry); path = above(path) {
			c.editable[writtenAt(c.past.Places[path])] = true
		}
		if !entry.Spare {
			c.last[entry.Host] = entry.Path
		}
	}
	return c
}

func (c *comparison) play(at *place) error {
	if err := c.node(at, false); err != nil {
		return err
	}
	// Handlers go by name, which several may share. Their includes may bring more.
	problems := map[string]error{}
	for i := 0; i < len(at.node.Play.Handlers()); i++ {
		handler := at.handler(at.node.Play.Handlers()[i])
		if err, tried := problems[handler.path]; !tried || err != nil {
			problems[handler.path] = c.node(handler, false)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		if problems[path] != nil {
			return problems[path]
		}
	}
	return nil
}

// node checks a place and all below it. resized says that its list has another length than it had.
func (c *comparison) node(at *place, resized bool) error {
	was, known := c.past.Places[at.path]
	if !known {
		return nil
	}
	now := at.describe()
	if entry := c.progress[at.path]; entry != nil && now.Whole != was.Whole {
		if err := c.change(at, was, now, resized, entry.Host); err != nil {
			return err
		}
	}
	c.seen[at.path], c.recognised = true, append(c.recognised, at)
	if at.node.IsInclude() {
		return c.includes(at)
	}
	return c.lists(at, was, now)
}

// change allows an edit only to what a host stopped at, and only if it is plainly the same node.
func (c *comparison) change(at *place, was, now journal.Place, resized bool, host string) error {
	r, pos := c.recorder, at.node.Pos
	moved := (now.Next == was.Whole || now.Whole == was.Next) && (resized || now.Next != was.Next)
	recognised := now.Body == was.Body || (now.Name != "" && now.Name == was.Name)
	switch {
	case moved || (!recognised && now.Next != was.Next):
		return r.refusal(pos, "%s stands where %s ran %s. Something has been inserted, removed or moved before the point that the host had reached",
			now.Title, host, r.history.locate(at.path))
	case isPlay(at.node) && now.Body == was.Body:
		return nil
	case !c.editable[writtenAt(was)], now.Body != was.Body && c.past.Notes[at.path] != nil && !isPlay(at.node):
		return r.refusal(pos, "%s has changed since %s ran it", was.Title, host)
	case at.node.Action != "" && !at.node.IsInclude():
		r.warn(was.Title + " has been edited. The hosts and items that had finished it do not run it again.")
	}
	return nil
}

func (c *comparison) lists(at *place, was, now journal.Place) error {
	for list := range 3 {
		children := at.children(list)
		for _, child := range children {
			if err := c.node(child, now.Sizes[list] != was.Sizes[list]); err != nil {
				return err
			}
		}
		if now.Sizes[list] <= was.Sizes[list] {
			continue
		}
		if host := c.hostPast(at, list); host != "" {
			added := children[was.Sizes[list]].node
			return c.recorder.refusal(added.Pos, "%s has been inserted before the point that %s had reached", title(added), host)
		}
	}
	return nil
}

// hostPast names a host that has been through one of a node's lists and gone on.
func (c *comparison) hostPast(at *place, list int) string {
	entered := at.path + "/"
	if list == 1 && !isPlay(at.node) {
		entered = at.listPath(list) // not every host in a block comes to its rescue
	}
	for _, entry := range c.entries {
		if entry.Spare || !strings.HasPrefix(entry.Path, entered) {
			continue
		}
		last := c.last[entry.Host]
		if !isBelow(last, at.path) || (last > at.listPath(list)+":" && last < at.path+"/d") { // in a later list
			return entry.Host
		}
	}
	return ""
}

// includes loads again what an include had loaded.
func (c *comparison) includes(at *place) error {
	notes := c.past.Notes[at.path]
	for _, name := range slices.Sorted(maps.Keys(notes)) {
		noted, err := journal.Decode(notes[name])
		request, _ := noted.(value.Tuple)
		if len(request) != 2 {
			return err
		}
		args, _ := request[0].(*value.Dict)
		loopVars, _ := request[1].(*value.Dict)
		if loopVars.Len() == 0 {
			loopVars = nil
		}
		block, err := c.recorder.parts.Loader.Include(at.node, args, loopVars)
		if err != nil && c.progress[at.path+name] == nil {
			continue // the run reports it, if it still comes there
		} else if err != nil {
			return err
		}
		inner := &place{path: at.path + name, node: block, parent: at}
		if was, known := c.past.Places[inner.path]; known {
			if err := c.lists(inner, was, inner.describe()); err != nil {
				return err
			}
		}
	}
	return nil
}
