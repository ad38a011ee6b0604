package sandbox

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wasible/wasible/host/internal/audit"
	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// OpFact stands for the setting of a fact, where that is shown as an operation.
const OpFact = "fact"

// Seen is an operation of a plugin's own.
type Seen struct {
	Definition *catalog.Definition
	Op         *protocol.Op
	Result     *protocol.Result
	// Words are the values that fill its grant.
	Words *value.Dict
	// Redact masks the secrets in text.
	Redact func(string) string
	// NoLog says that the task hides what it does.
	NoLog bool
}

func (g *gate) watch(op *protocol.Op, result *protocol.Result) {
	if watch := g.sandbox.options.Watch; watch != nil {
		watch(Seen{g.definition, op, result, g.words, g.redact, g.task.NoLog})
	}
}

// record reports an operation once its outcome is known.
func (g *gate) record(op *protocol.Op, result *protocol.Result) {
	g.recordAs(op, g.subject(op), nil, result)
}

func (g *gate) recordAs(op *protocol.Op, subject, denied []string, result *protocol.Result) {
	if g.task.Observe != nil {
		g.task.Observe(*op, *result)
	}
	g.watch(op, result)
	d, s := g.definition, g.sandbox
	if s.options.Audit == nil {
		return
	}
	line := audit.Line{
		Host: g.task.Host, Delegate: g.redact(g.task.Delegate),
		Plugin: d.Plugin, Kind: d.Kind, Name: d.Name,
		Op: g.redact(op.Op), Controller: op.Controller, Check: g.task.Check, Allowed: true,
	}
	if result.Error != nil {
		line.Error = result.Error.Code
		line.Allowed = line.Error != protocol.Refused && line.Error != protocol.Skipped
	}
	if !g.task.NoLog {
		line.Subject, line.Also = g.redactAll(subject), sideEffects(op, denied, result)
		for name, texts := range line.Also {
			line.Also[name] = g.redactAll(texts)
		}
	}
	if g.caller != nil {
		line.For = g.caller.Plugin
	}
	if err := s.options.Audit.Write(line); err != nil {
		g.abort(err)
	}
}

func (g *gate) redact(text string) string {
	if hide := g.sandbox.options.Redact; hide != nil {
		text = hide(text)
	}
	return urlUser.ReplaceAllString(redact.TextWithout(text, g.secrets), "://********@")
}

// urlUser finds the login in a URL that is a word of a command, as for git or pip.
var urlUser = regexp.MustCompile(`://[^/\s]+@`)

func (g *gate) redactAll(texts []string) []string { return redact.Words(texts, g.redact) }

// subject returns what an operation acts on.
func (g *gate) subject(op *protocol.Op) []string {
	var all []string
	switch {
	case op.Op == protocol.OpLog || op.Op == protocol.OpShow:
		return nil
	case op.Op == protocol.OpExec:
		return op.Argv
	case grant.IsStream(op):
		op = &protocol.Op{Address: g.policy.StreamAddress(op)} // not one that the plugin has put in to mislead
	case op.HTTP != nil:
		all = []string{cmp.Or(op.HTTP.Method, "GET"), withoutCredentials(op.HTTP.URL), op.HTTP.Socket}
	}
	var named []string
	for _, text := range append(all, op.Path, op.From, op.Address, op.Option, op.Name, op.Host) {
		if text != "" {
			named = append(named, text)
		}
	}
	return named
}

// sideEffects returns what an operation runs, makes or reads besides its subject.
func sideEffects(op *protocol.Op, denied []string, result *protocol.Result) map[string][]string {
	all := map[string][]string{}
	add := func(name string, texts ...string) {
		if slices.ContainsFunc(texts, isSet) {
			all[name] = texts
		}
	}
	add("validate", op.Validate...)
	add("env", slices.Sorted(maps.Keys(op.Env))...)
	add("denied", denied...)
	add("dir", op.Dir)
	add("detach", op.Detach)
	add("backup", result.Backup)
	add("owner", op.Owner)
	add("group", op.Group)
	if op.Mode != nil {
		add("mode", fmt.Sprintf("%04o", *op.Mode))
	}
	for name, asked := range map[string]bool{"recursive": op.Recursive, "parents": op.Parents, "hard": op.Hard} {
		if asked {
			add(name, "true")
		}
	}
	if op.Op == protocol.OpTemp || op.Option != "" {
		add("file", result.Path)
	}
	var keys []string
	if request := op.HTTP; request != nil {
		keys = append(keys, request.CAFile, request.ClientCert, request.ClientKey)
	}
	if tls := op.TLS; tls != nil {
		keys = append(keys, tls.CAFile, tls.ClientCert, tls.ClientKey)
	}
	add("tls", slices.DeleteFunc(keys, func(file string) bool { return !isSet(file) })...)
	return all
}

func isSet(text string) bool { return text != "" }

func withoutCredentials(text string) string {
	u, err := url.Parse(text)
	if err != nil {
		return "a malformed URL"
	}
	return u.Scheme + "://" + u.Host + u.Path // escaped, a secret in the path would not be recognised
}

// describe names an operation in a message.
func describe(op *protocol.Op, subject []string) string {
	words := []string{strings.Trim(strconv.Quote(op.Op), `"`)}
	for _, text := range subject {
		words = append(words, strconv.Quote(text))
	}
	if op.Controller {
		words = append(words, "on the controller")
	}
	return strings.Join(words, " ")
}
