package connvars

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/internal/diag"
	"github.com/wasible/wasible/internal/fqcn"
	"github.com/wasible/wasible/sdk/value"
)

// Source is what one task says about its connection. Both functions give a rendered value, or nil for none or omit.
type Source struct {
	Host    string // the inventory name of the host that is reached: the delegate, if there is one
	PlayDir string
	// Var gives a variable of that host.
	Var func(name string) (value.Value, error)
	// Keyword gives the nearest value of one of the task's keywords.
	Keyword func(name string) (value.Value, error)
}

// Resolve says where and as whom a task runs. The passwords that it has read are set even if it fails, so that they can be masked.
func (s *Settings) Resolve(source Source) (target.Endpoint, target.Become, error) {
	r := reader{Source: source}
	endpoint := target.Endpoint{Name: source.Host}
	kind, err := Kind(r.text(connection, s.connection))
	if err != nil {
		return endpoint, target.Become{}, err
	}
	endpoint.Timeout = seconds(r.number(timeout, s.timeout))
	switch kind {
	case "local":
		endpoint.Local, endpoint.Dir = true, source.PlayDir
	case "ssh":
		s.readSSH(&r, &endpoint)
	case "chroot":
		endpoint.Connection = kind
		s.readChroot(&r, &endpoint)
	case "docker":
		endpoint.Connection = kind
		s.readDocker(&r, &endpoint)
	case "podman":
		endpoint.Connection = kind
		s.readPodman(&r, &endpoint)
	}
	endpoint.NoExecutor = !r.flag(executor, true)
	become, err := s.readBecome(&r)
	if become.User == endpoint.User && !become.SameUser {
		become = target.Become{}
	}
	return endpoint, become, cmp.Or(r.err, err)
}

func seconds(n float64) time.Duration { return time.Duration(n * float64(time.Second)) }

func (s *Settings) readSSH(r *reader, e *target.Endpoint) {
	e.Host = r.text(host, e.Name)
	e.Port = int(r.number(port, s.port))
	e.User = r.text(user, s.user)
	e.Password = r.text(password, s.password)
	e.KeyFile = r.text(keyFile, s.keyFile)
	e.SSHArgs = r.text(sshArgs, s.sshArgs)
	e.SSHExtraArgs = r.text(sshCommonArgs, s.commonArgs) + " " + r.text(sshExtraArgs, s.extraArgs)
	e.Retries = int(r.number(retries, s.retries))
	e.HostKeyChecking = r.flag(hostKeyChecking, s.hostKeyChecking)
}

func (s *Settings) readBecome(r *reader) (target.Become, error) {
	if !r.flag(becomes, s.becomes) {
		return target.Become{}, nil
	}
	name := fqcn.Base(r.text(becomeMethod, s.becomeMethod))
	method, known := becomeMethods[name]
	if !known {
		return target.Become{}, fmt.Errorf("the become method '%s' is not supported: wasible has sudo, su and doas", name)
	}
	become := s.become[name]
	become.User = r.text(method.user, become.User)
	become.Exe = r.text(method.exe, become.Exe)
	become.Flags = r.text(method.flags, become.Flags)
	become.Password = r.text(method.password, become.Password)
	return become, nil
}

// RemoteTmp returns the folder that Ansible would make on the host for a module's files, or "" if it would pipe them.
// Here pipelining counts as on unless something turns it off.
func (s *Settings) RemoteTmp(source Source) (string, error) {
	r := reader{Source: source}
	if r.flag(pipelining, s.pipelining || !s.pipeliningGiven) {
		return "", r.err
	}
	dir := r.text(remoteTmp, s.standIns[remoteTmp].text)
	return dir, r.err
}

// UsesTerminal reports whether Ansible would ask SSH for a terminal, for raw and script.
func (s *Settings) UsesTerminal(source Source) (bool, error) {
	r := reader{Source: source}
	uses := r.flag(useTTY, s.useTTY)
	return uses, r.err
}

// TargetVar returns any variable of the host as text, or else the setting that stands for it, or "".
func (s *Settings) TargetVar(source Source, name string) (string, error) {
	r := reader{Source: source}
	text := r.text(&Variable{Names: []string{name}}, s.standIns[byName[name]].text)
	return text, r.err
}

// A reader keeps the first error, so that its user can read several variables and check once.
type reader struct {
	Source
	err error
}

func (r *reader) note(field string, err error) {
	if err != nil && r.err == nil {
		r.err = diag.InvalidField(field, err)
	}
}

// read returns the text of the strongest name that is defined or, if that is empty, of the keyword. It also says which it was.
func (r *reader) read(v *Variable) (text, field string) {
	for _, name := range v.Names {
		found, err := r.Var(name)
		r.note(name, err)
		if found != nil {
			text, field = value.Str(found), name
			break
		}
	}
	if v.Keyword == "" {
		return text, field
	}
	// As in Ansible, a keyword that cannot be rendered fails the task even if a variable overrides it.
	found, err := r.Keyword(v.Keyword)
	r.note(v.Keyword, err)
	if text == "" && found != nil {
		return value.Str(found), v.Keyword
	}
	return text, field
}

func (r *reader) text(v *Variable, fallback string) string {
	text, _ := r.read(v)
	return cmp.Or(text, fallback)
}

func (r *reader) flag(v *Variable, fallback bool) bool {
	text, field := r.read(v)
	if text == "" {
		return fallback
	}
	flag, ok := value.AsBool(text)
	if !ok {
		r.note(field, fmt.Errorf("'%s' is not a valid boolean", text))
		return fallback
	}
	return flag
}

func (r *reader) number(v *Variable, fallback int) float64 {
	text, field := r.read(v)
	if text == "" {
		return float64(fallback)
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		r.note(field, fmt.Errorf("%s is not a number", value.Repr(text)))
	}
	return n
}
