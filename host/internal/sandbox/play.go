package sandbox

import (
	"errors"
	"slices"
	"strings"

	"github.com/wasible/wasible/host/internal/redact"
	"github.com/wasible/wasible/host/internal/sandbox/grant"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

var noPlay = failed(protocol.Invalid, "there is no play to ask")

func (g *gate) variable(op *protocol.Op) protocol.Result {
	var v value.Value
	var found bool
	var err error
	if g.task.Controller != nil {
		if g.policy.Trust.MayEvadeGrant() && g.task.Controller.FeedsPassword(op.Name) {
			return g.refuse(op, grant.NoPasswords)
		}
		v, found, err = g.task.Controller.Var(op.Host, op.Name)
	}
	if err == nil && !found {
		return failed(protocol.NotFound, "'%s' is undefined", op.Name)
	}
	return g.give(op, v, err)
}

// give answers with something of the play's, unless it or the error has a password in it.
func (g *gate) give(op *protocol.Op, v value.Value, err error) protocol.Result {
	if g.holdsPassword(v, op.Host) || err != nil && g.holdsPassword(err.Error(), op.Host) {
		return g.refuse(op, grant.NoPasswords)
	}
	return outcome(v, err)
}

func outcome(v value.Value, err error) protocol.Result {
	if _, undefined := errors.AsType[value.Undefined](err); undefined {
		return failed(protocol.Undefined, "%s", err)
	} else if err != nil {
		return failure(err)
	}
	return protocol.Result{Value: v}
}

func (g *gate) variableNames(op *protocol.Op) protocol.Result {
	if g.task.Controller == nil {
		return protocol.Result{}
	}
	names, found := g.task.Controller.VarNames(op.Host)
	if !found {
		return failed(protocol.NotFound, "there is no host '%s'", op.Host)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return g.policy.Review(&protocol.Op{Op: protocol.OpVar, Host: op.Host, Name: name}).Refusal != nil
	})
	return protocol.Result{Value: value.Strings(names)}
}

func (g *gate) loadData(op *protocol.Op) protocol.Result {
	if g.task.Controller == nil {
		return noPlay
	}
	if refusal := g.whyUnreadable(op.Path); refusal != nil {
		return g.refuse(op, refusal)
	}
	data, err := g.task.Controller.ReadFile(op.Path)
	switch refusal := g.whyTextPrivate(op.Path, string(data)); {
	case refusal != nil:
		return g.refuse(op, refusal)
	case err != nil:
		return g.give(op, nil, err)
	case op.Raw:
		return protocol.Result{Data: data}
	}
	v, err := g.task.Controller.LoadFile(op.Path)
	return g.give(op, v, err)
}

func (g *gate) setting(op *protocol.Op) protocol.Result {
	if g.sandbox.options.Setting == nil {
		return noPlay
	}
	v, file, found := g.sandbox.options.Setting(op.Name)
	if !found {
		return failed(protocol.NotFound, "there is no setting %s", op.Name)
	}
	result := g.give(op, v, nil)
	result.Path = file
	return result
}

func (g *gate) show(op *protocol.Op) protocol.Result {
	if show := g.sandbox.options.Show; show != nil && g.mayPrint(op.Name) && !g.task.NoLog {
		show(redact.TextWithout(op.Name, g.secrets), op.Depth)
	}
	return protocol.Result{}
}

// secret is no_log for a module whose options only its code knows. It takes no text that the
// task has not given, or a plugin could blank whatever it likes in the audit log and the output.
func (g *gate) secret(op *protocol.Op) protocol.Result {
	if g.run == nil {
		return failed(protocol.Invalid, "only a module has options to mask")
	}
	const shortestPart = 8 // of a value that the module has taken apart, such as JSON
	var secrets []string
	for _, arg := range op.Args {
		text := value.Str(arg)
		isAbsent := walk(g.run.operatorsOptions(), func(_, item value.Value) bool {
			given := value.Str(item)
			return isCollection(item) || given != text && (len(text) < shortestPart || !strings.Contains(given, text))
		})
		if text != "" && !isAbsent {
			secrets = append(secrets, text)
		}
	}
	g.run.learn(secrets)
	g.secrets = g.run.secrets
	return protocol.Result{}
}
