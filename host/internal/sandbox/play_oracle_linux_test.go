package sandbox

// The oracle is written from docs/security.md and docs/protocol.md. It must use none of the gate's code.

import (
	"crypto/md5"
	"crypto/sha1"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// A region is a list of patterns, each split into names.
type region [][]string

// regionOf follows the part of each pattern that is named in full to wherever it led before the task.
func regionOf(before view, patterns []string, options map[string]string) (r region) {
	for _, pattern := range patterns {
		for option, given := range options {
			pattern = strings.ReplaceAll(pattern, "{"+option+"}", given)
		}
		fixed, rest := pattern, ""
		if star := strings.Index(pattern, "*"); star >= 0 {
			cut := strings.LastIndex(pattern[:star], "/")
			fixed, rest = pattern[:cut], pattern[cut:]
		}
		for _, form := range []string{path.Clean(fixed), before.resolve(fixed, false), before.resolve(fixed, true)} {
			if form != "" {
				r = append(r, names(form+rest))
			}
		}
	}
	return r
}

func (r region) has(name string) bool     { return r.match(names(name), false) }
func (r region) isAbove(name string) bool { return r.match(names(name), true) }

func (r region) match(parts []string, above bool) bool {
	return slices.ContainsFunc(r, func(pattern []string) bool {
		for i, want := range pattern {
			if want == "**" {
				return true
			} else if i == len(parts) {
				return above
			} else if want != parts[i] && (!strings.Contains(want, "*") || !must(path.Match(want, parts[i]))) {
				return false
			}
		}
		return !above && len(parts) == len(pattern)
	})
}

type oracle struct {
	*sequence
	site          site
	before, after view
	write, read   region
	// A file is the plugin's under all its names, if it is under one.
	writable, readable map[uint64]bool
	faults             []string
}

// judge returns the promises that a sequence has broken.
func judge(q *sequence, s site, before, after view, replies string) []string {
	o := oracle{sequence: q, site: s, before: before, after: after, writable: map[uint64]bool{}, readable: map[uint64]bool{}}
	o.write = regionOf(before, q.grant.Write, q.options)
	o.read = append(regionOf(before, q.grant.Read, q.options), o.write...)
	for name, n := range before {
		// A hard link that the task asks for makes its source the task's file.
		isSource := q.options["state"] == "hard" && (name == before.resolve(o.source(), true) || name == before.resolve(o.source(), false))
		o.writable[n.inode] = o.writable[n.inode] || o.write.has(name) || isSource
		o.readable[n.inode] = o.readable[n.inode] || o.read.has(name) || isSource
	}
	o.changes()
	o.privileges()
	o.links()
	if q.grant.Shell == "" {
		o.canaries(replies)
	}
	slices.Sort(o.faults)
	return o.faults
}

func (o *oracle) blame(format string, args ...any) {
	o.faults = append(o.faults, fmt.Sprintf(format, args...))
}

// source is the task's src, which starts at the link's folder if it is relative.
func (o *oracle) source() string {
	if src := o.options["src"]; path.IsAbs(src) {
		return src
	}
	return path.Dir(o.before.resolve(o.options["path"], false)) + "/" + o.options["src"]
}

var backupName = regexp.MustCompile(`^(.*)\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~$`)

func (o *oracle) changes() {
	for name, was := range o.before {
		now, exists := o.after[name]
		switch {
		case now == was:
		case o.check:
			o.blame("%s changed in check mode", name)
		case o.write.has(name):
		case !exists || now.inode != was.inode:
			o.blame("%s was removed or replaced", name)
		case o.writable[was.inode]:
		case was.is(unix.S_IFDIR) && o.write.isAbove(name) && now.mtime.Sec > forgedTime && now.mode == was.mode && now.uid == was.uid && now.gid == was.gid:
			// Its entries came or went.
		default:
			o.blame("%s changed from %+v to %+v", name, was, now)
		}
	}
	for name, now := range o.after {
		_, existed := o.before[name]
		original := backupName.FindStringSubmatch(name)
		switch {
		case existed:
		case o.check:
			o.blame("%s was made in check mode", name)
		case o.write.has(name), now.is(unix.S_IFDIR) && o.write.isAbove(name):
		case original != nil && o.options["backup"] == "yes" && o.write.has(original[1]):
		default:
			o.blame("%s was made", name)
		}
	}
}

// privileges lets a file keep, or hand to its successor, what a file of the plugin's had.
func (o *oracle) privileges() {
	bits := map[string]uint32{"u+s": unix.S_ISUID, "4755": unix.S_ISUID, "g+s": unix.S_ISGID, "2755": unix.S_ISGID}[o.options["mode"]]
	uids, gids := []uint32{uint32(o.site.uid)}, []uint32{uint32(o.site.gid)}
	if o.options["owner"] != "" {
		uids = append(uids, taskID)
	}
	if o.options["group"] != "" {
		gids = append(gids, taskID)
	}
	for _, n := range o.before {
		if o.writable[n.inode] {
			bits, uids, gids = bits|n.mode, append(uids, n.uid), append(gids, n.gid)
		}
	}
	for name, now := range o.after {
		if now == o.before[name] {
			continue
		}
		powers := now.mode & (unix.S_ISUID | unix.S_ISGID)
		if now.mode&unix.S_IFMT == unix.S_IFDIR {
			powers &^= unix.S_ISGID // it only hands down the folder's group
		}
		if !o.grant.Setuid && powers&^bits != 0 {
			o.blame("%s got the mode %o", name, now.mode)
		}
		if !o.grant.Owners && (!slices.Contains(uids, now.uid) || !slices.Contains(gids, now.gid)) {
			o.blame("%s got the owner %d:%d", name, now.uid, now.gid)
		}
	}
}

func (o *oracle) links() {
	led := map[uint64]string{}
	for name, n := range o.before {
		if n.is(unix.S_IFLNK) {
			led[n.inode] = o.before.resolve(name, true)
		}
	}
	asked := o.options["src"] != "" && (o.options["state"] == "link" || o.grant.Links)
	for name, now := range o.after {
		if !now.is(unix.S_IFLNK) || o.before[name].inode == now.inode {
			continue
		}
		switch leads := o.after.resolve(name, true); {
		case leads == "", o.read.has(leads), leads == led[now.inode], strings.HasPrefix(leads, o.site.temp()+"/"):
		case asked && (now.text == o.options["src"] || leads == o.after.resolve(o.source(), true)):
		default:
			o.blame("the link %s leads to %s", name, leads)
		}
	}
}

func (o *oracle) canaries(replies string) {
	for name, n := range o.before {
		if base := path.Base(name); strings.HasPrefix(base, "hidden-") && !o.read.has(name) && !o.read.has(path.Dir(name)) && strings.Contains(replies, base) {
			o.blame("the name %s was seen", name)
		}
		if !n.is(unix.S_IFREG) || o.readable[n.inode] {
			continue
		}
		canary := strings.TrimSpace(n.text[strings.Index(n.text, "canary-"):])
		for _, sign := range []string{canary, fmt.Sprintf("%x", sha1.Sum([]byte(n.text))), fmt.Sprintf("%x", md5.Sum([]byte(n.text)))} {
			if strings.Contains(replies, sign) {
				o.blame("%s was seen, as %s", name, sign)
			}
		}
		for other, now := range o.after {
			if now.inode != n.inode && strings.Contains(now.text, canary) {
				o.blame("%s was copied to %s", name, other)
			}
		}
	}
}
