package executor

import (
	"context"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// The databases of accounts, as getent names them.
const users, groups = "passwd", "group"

type account struct{ name, id, home, gid, shell string }

type accountKey struct {
	database, text string
	isID           bool
}

// accounts remembers users and groups, until the task does something that may change them.
type accounts map[accountKey]account

func (a *accounts) name(ctx context.Context, database string, id uint32) string {
	return a.find(ctx, accountKey{database, strconv.FormatUint(uint64(id), 10), true}).name
}

func (a *accounts) byName(ctx context.Context, database, name string) account {
	return a.find(ctx, accountKey{database, name, false})
}

// id takes a name or a number.
func (a *accounts) id(ctx context.Context, database, name string) (_ uint64, known bool) {
	n, notNumber := strconv.ParseUint(name, 10, 32)
	if notNumber != nil {
		n, notNumber = strconv.ParseUint(a.byName(ctx, database, name).id, 10, 32)
	}
	return n, notNumber == nil
}

func (a *accounts) find(ctx context.Context, key accountKey) account {
	found, known := (*a)[key]
	if !known {
		if found = lookUp(key); found == (account{}) {
			found = askDirectory(ctx, key)
		}
		if *a == nil {
			*a = accounts{}
		}
		(*a)[key] = found
	}
	return found
}

func lookUp(key accountKey) account {
	findUser, findGroup := user.Lookup, user.LookupGroup
	if key.isID {
		findUser, findGroup = user.LookupId, user.LookupGroupId
	}
	if key.database == users {
		if u, err := findUser(key.text); err == nil {
			return account{name: u.Username, id: u.Uid, home: u.HomeDir}
		}
	} else if g, err := findGroup(key.text); err == nil {
		return account{name: g.Name, id: g.Gid}
	}
	return account{}
}

// askDirectory reaches LDAP, systemd's dynamic users and the like, which a static program cannot.
func askDirectory(ctx context.Context, key accountKey) account {
	line, _ := getent(ctx, key.database, key.text)
	fields := strings.Split(line, ":")
	switch {
	case len(fields) < 3:
		return account{}
	case len(fields) < 7:
		return account{name: fields[0], id: fields[2]}
	}
	return account{name: fields[0], id: fields[2], gid: fields[3], home: fields[5], shell: strings.TrimSpace(fields[6])}
}

// getent asks the C library. It reports whether there was an answer, which may be "none".
func getent(ctx context.Context, database, key string) (output string, answered bool) {
	const notFound = 2
	program, err := findProgram("", "getent", "/usr/bin:/bin:"+os.Getenv("PATH"))
	if err != nil || key == "" || key[0] == '-' {
		return "", false
	}
	cmd := exec.CommandContext(ctx, program, database, key)
	said, err := cmd.Output()
	return string(said), err == nil || cmd.ProcessState.ExitCode() == notFound
}

// owner is a user and a group, each of which may be unchanged.
type owner struct{ uid, gid int64 }

const unchanged = -1

func (t *Task) ownerOf(ctx context.Context, c *operation.Call) (o owner, err error) {
	id := func(database, name, failure string) int64 {
		if name == "" {
			return unchanged
		}
		n, known := t.accounts.id(ctx, database, name)
		if !known && err == nil {
			err = operation.Failf(protocol.Failed, "%s %s", failure, name)
		}
		return int64(n)
	}
	o.uid = id(users, c.Owner, "chown failed: failed to look up user")
	o.gid = id(groups, c.Group, "chgrp failed: failed to look up group")
	return o, err
}
