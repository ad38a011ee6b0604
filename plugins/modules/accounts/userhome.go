package accounts

import (
	"cmp"
	"errors"
	"path"
	"strconv"
	"strings"

	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/plugins/internal/survey"
	"github.com/wasible/wasible/sdk/protocol"
)

// restoreHome makes the home folder of an existing user that has none.
func (a *account) restoreHome() error {
	if a.homeExists || !a.Bool("create_home") {
		return nil
	}
	a.Changed()
	if a.Check {
		return nil
	}
	home, skeleton := a.home(), cmp.Or(a.String("skeleton"), "/etc/skel")
	results, _ := a.Do(protocol.Op{Op: protocol.OpStat, Path: skeleton, Follow: true}, protocol.Op{Op: protocol.OpRead, Path: "/etc/login.defs"})
	if _, err := a.One(protocol.Op{Op: protocol.OpMkdir, Path: home, Parents: true}); err != nil {
		return err
	}
	if info := results[0].Info; info.Exists() && info.Type == protocol.TypeDir {
		if err := change(a.Task, "", "cp", "-RPp", "--", skeleton+"/.", home); err != nil {
			return err
		}
	}
	if mode := homeMode(string(results[1].Data)); mode != nil {
		if _, err := a.One(protocol.Op{Op: protocol.OpAttrs, Path: home, Mode: mode}); err != nil {
			return err
		}
	}
	a.homeExists = true
	return change(a.Task, "", "chown", "-hR", "--", a.passwd.at(idField)+":"+a.passwd.at(gidField), home)
}

func homeMode(loginDefs string) (mode *int) {
	for line := range strings.Lines(loginDefs) {
		if words := strings.Fields(line); len(words) == 2 && words[0] == "UMASK" {
			if umask, err := strconv.ParseInt(words[1], 8, 32); err == nil {
				mode = new(0o777 &^ int(umask))
			}
		}
	}
	return mode
}

type sshKey struct {
	file                      string
	hasFolder, private, found bool // found: either half of the pair
	fingerprint, public       string
}

// readKey is a step of the account's survey.
func (a *account) readKey() sshKey {
	key := sshKey{file: cmp.Or(a.String("ssh_key_file"), ".ssh/id_"+a.String("ssh_key_type"))}
	if !path.IsAbs(key.file) {
		key.file = path.Join(a.home(), key.file)
	}
	s := a.survey
	key.hasFolder, key.private = s.Exists(survey.Literal(path.Dir(key.file))), s.Exists(survey.Literal(key.file))
	key.found = s.Exists(survey.Literal(key.file+".pub")) || key.private
	key.public = s.File(key.file + ".pub")
	listed := s.Ask(program.Query("ssh-keygen", "-l", "-f", key.file))
	key.fingerprint = strings.TrimSpace(string(listed.Stdout) + string(listed.Stderr))
	if !key.private {
		key.fingerprint = "SSH Key file " + key.file + " does not exist"
	}
	return key
}

func (a *account) ensureKey() error {
	if !a.Bool("generate_ssh_key") {
		return nil
	}
	key := a.readKey()
	if key.found && !a.Bool("force") {
		half := `private file "` + key.file
		if !key.private {
			half = `public file "` + key.file + ".pub"
		}
		a.Warn(`Found existing ssh key ` + half + `", no force, so skipping ssh-keygen generation`)
	} else {
		a.Changed()
		if !a.Check {
			if err := a.generateKey(key); err != nil {
				return err
			}
			if err := a.read(); err != nil {
				return err
			}
			key = a.readKey()
		}
	}
	a.Set("ssh_fingerprint", key.fingerprint)
	a.Set("ssh_key_file", key.file)
	a.Set("ssh_public_key", key.public)
	if key.public == "" {
		a.Set("ssh_public_key", nil)
	}
	return nil
}

// generateKey makes the pair in a private folder, so that links which the user has left are replaced and not followed.
func (a *account) generateKey(key sshKey) error {
	if !a.homeExists && !path.IsAbs(a.String("ssh_key_file")) {
		return &toolError{1, "User " + a.name + " home directory does not exist"}
	}
	results, err := a.Do(protocol.Op{Op: protocol.OpTemp, Name: "key"}, program.Query("uname", "-n"))
	if err != nil {
		return err
	}
	staged, comment := results[0].Path+"/key", "ansible-generated on "+strings.TrimSpace(string(results[1].Stdout))
	if a.Given("ssh_key_comment") {
		comment = a.String("ssh_key_comment")
	}
	passphrase := a.String("ssh_key_passphrase")
	var argv program.Args
	argv.When(passphrase != "" && !a.busyBox, "setsid", "-w") // with no terminal, ssh-keygen reads the passphrase from its input
	argv = append(argv, "ssh-keygen", "-q", "-t", a.String("ssh_key_type"), "-C", comment, "-f", staged)
	argv.When(a.Int("ssh_key_bits") > 0, "-b", a.String("ssh_key_bits"))
	argv.When(passphrase == "", "-N", "")
	keygen := program.WithInput(program.Change(argv...), strings.Repeat(passphrase+"\n", 2))
	keygen.Env["SSH_ASKPASS_REQUIRE"], keygen.Env["DISPLAY"] = "never", ""
	done, err := a.One(keygen)
	if err != nil {
		return errors.New("ssh-keygen: " + err.Error())
	} else if done.RC != 0 {
		return &toolError{done.RC, string(done.Stderr)}
	}
	uid, gid := a.passwd.at(idField), a.passwd.at(gidField)
	ops := []protocol.Op{
		{Op: protocol.OpMkdir, Path: path.Dir(key.file), Mode: new(0o700), Owner: uid, Group: gid},
		{Op: protocol.OpWrite, Path: key.file, From: staged, Mode: new(0o600), Owner: uid, Group: gid},
		{Op: protocol.OpWrite, Path: key.file + ".pub", From: staged + ".pub", Mode: new(0o644), Owner: uid, Group: gid},
	}
	if key.hasFolder {
		ops = ops[1:]
	}
	_, err = a.Do(ops...)
	return err
}
