package engine

import (
	"context"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/sdk/value"
)

// Borrow gives a plugin that runs outside any play what a task would have on a
// host, in a play in dir with these variables. The caller ends it with release.
func (e *Engine) Borrow(ctx context.Context, hostName, dir string, variables *value.Dict) (task catalog.Task, release func(), err error) {
	source := value.NewDict("hosts", hostName, "vars", value.Mark(variables.Clone(), value.Trusted))
	play, err := e.loader.AdHoc(source, dir)
	if err != nil {
		return task, nil, err
	}
	st, h := (&playRun{Engine: e, play: play}).newStep(play.Root), e.host(hostName)
	scope, err := st.scopeFor(ctx, h)
	if err != nil {
		return task, nil, err
	}
	c := &call{step: st, host: h, where: scope, settings: settings{of: st.task, scope: scope}}
	endpoint, become, err := c.connection()
	if err != nil {
		return task, nil, err
	}
	session := e.pool.Open(endpoint, become, nil)
	return catalog.Task{Host: hostName, Dir: dir, Target: session, Controller: controller{callerOf(scope), scope.Evaluation()}}, session.Close, nil
}
