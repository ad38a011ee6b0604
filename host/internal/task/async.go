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
		return c.await(ctx, value.Str(id), job, clock.Seconds(poll))
	}
	return started, err
}

// await waits for a job's result, and gives up when Ansible does: at its first poll past the limit.
func (c *Call) await(ctx context.Context, id string, job *jobRequest, interval time.Duration) (reply, error) {
	start := time.Now()
	patience := (job.limit + interval - 1).Truncate(interval)
	status, err := c.poll(ctx, id, start.Add(patience), interval)
	if err != nil {
		return reply{}, err
	}
	result := status.data
	if !hasEnded(status) {
		result = overran(job.limit, status.data)
		// A second try must not start beside the first, so wait until that has been killed.
		if retries, _ := c.readRetries(); retries > 0 {
			if status, err = c.poll(ctx, id, start.Add(job.lifetime()), interval); err != nil {
				return reply{}, err
			}
		}
	}
	c.runner.emit(event.AsyncDone{Host: c.host.Name, Job: id, Failed: value.Truthy(result.At("failed"))})
	if !hasEnded(status) {
		return reply{data: result, inDoubt: true}, nil
	}
	vanished := !c.runner.Jobs.has(id) && !status.data.Has("rc") // as when a reboot has taken its files
	// The result stands even if the job's files cannot be removed.
	_, _ = c.invoke(ctx, catalog.AsyncStatus, value.NewDict("jid", id, "mode", "cleanup"), nil)
	return reply{data: result, inDoubt: status.inDoubt || vanished, cause: status.cause}, nil
}

// poll returns a job's status once it has ended, or a second after the deadline.
// It looks soon at first, and then every interval.
func (c *Call) poll(ctx context.Context, id string, deadline time.Time, interval time.Duration) (reply, error) {
	deadline, reported := deadline.Add(time.Second), time.Now()
	for wait := 20 * time.Millisecond; clock.Sleep(ctx, min(wait, time.Until(deadline))); wait = min(2*wait, interval) {
		last := !time.Now().Before(deadline)
		status, err := c.invoke(ctx, catalog.AsyncStatus, value.NewDict("jid", id), nil)
		switch {
		case err != nil && !target.IsUnreachable(err):
			return reply{}, err
		case hasEnded(status) || last:
			return status, nil
		case time.Since(reported) >= interval:
			reported = time.Now()
			c.runner.emit(event.AsyncPoll{Host: c.host.Name, Job: id})
		}
	}
	return reply{}, ctx.Err()
}

func hasEnded(status reply) bool {
	return value.Truthy(status.data.At("failed")) || value.Truthy(status.data.At("finished"))
}

func overran(limit time.Duration, lastStatus *value.Dict) *value.Dict {
	data := failed(fmt.Sprintf("async task did not complete within the requested time - %ds", int(limit.Seconds()))).Data
	data.Set("async_result", lastStatus.Clone())
	return data
}
