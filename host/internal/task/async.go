package task

import (
	"context"
	"fmt"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/clock"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/value"
)

// invokeAndWait runs the task's module. If the task is async it does so as a job, and waits unless poll is 0.
func (c *Call) invokeAndWait(ctx context.Context) (reply, error) {
	limit, poll := c.keywords.Number("async", 0), c.keywords.Number("poll", c.runner.settings.poll)
	if int(limit) <= 0 {
		return c.invoke(ctx, c.moduleName(), c.args, nil)
	}
	job := &jobRequest{limit: time.Duration(limit) * time.Second}
	if poll <= 0 {
		job.watch = c.journal.WatchJob()
	}
	started, err := c.invoke(ctx, c.moduleName(), c.args, job)
	if id := started.data.At("ansible_job_id"); err == nil && poll > 0 && id != nil {
		return c.await(ctx, value.Str(id), job.limit, clock.Seconds(poll))
	}
	return started, err
}

// await polls a job until it ends. It looks soon at first, and then every interval.
func (c *Call) await(ctx context.Context, id string, limit, interval time.Duration) (reply, error) {
	deadline, reported := time.Now().Add(limit+time.Second), time.Now()
	for wait := 20 * time.Millisecond; clock.Sleep(ctx, min(wait, interval)); wait = min(2*wait, interval) {
		status, err := c.invoke(ctx, catalog.AsyncStatus, value.NewDict("jid", id), nil)
		if err != nil && !target.IsUnreachable(err) {
			return reply{}, err
		}
		failed := value.Truthy(status.data.At("failed"))
		switch {
		case failed || value.Truthy(status.data.At("finished")):
			c.runner.emit(event.AsyncDone{Host: c.host.Name, Job: id, Failed: failed})
			return c.collect(ctx, id, status, limit), nil
		case time.Now().After(deadline):
			c.runner.emit(event.AsyncDone{Host: c.host.Name, Job: id, Failed: true})
			return reply{data: overran(limit, status.data), inDoubt: true}, nil
		case time.Since(reported) >= interval:
			reported = time.Now()
			c.runner.emit(event.AsyncPoll{Host: c.host.Name, Job: id})
		}
	}
	return reply{}, ctx.Err()
}

// collect takes the last status of a job that has ended, and clears the job away.
func (c *Call) collect(ctx context.Context, id string, status reply, limit time.Duration) reply {
	switch {
	case status.data.Has("timedout"):
		status.data = overran(limit, status.data)
	case !c.runner.Jobs.has(id) && !status.data.Has("rc"): // as when a reboot has taken its files
		status.inDoubt = true
	}
	// The result stands even if the job's files cannot be removed.
	_, _ = c.invoke(ctx, catalog.AsyncStatus, value.NewDict("jid", id, "mode", "cleanup"), nil)
	return status
}

func overran(limit time.Duration, lastStatus *value.Dict) *value.Dict {
	data := failed(fmt.Sprintf("async task did not complete within the requested time - %ds", int(limit.Seconds()))).Data
	data.Set("async_result", lastStatus.Clone())
	return data
}
