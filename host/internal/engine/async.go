package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/catalog"
	"github.com/wasible/wasible/host/internal/event"
	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/value"
)

// jobTimedOut is the message of a job that was killed at its limit, here or on its host.
const jobTimedOut = "Timeout exceeded"

// jobs are the async tasks of modules that cannot detach on the target, and so
// go on in this process.
type jobs struct {
	running sync.WaitGroup
	byID    sync.Map
}

type job struct {
	done   chan struct{}
	cancel func()
	result *value.Dict
}

// jobWatch, in a context, follows a job that its task does not wait for.
type jobWatch struct {
	id      string // to give the job, if not a new one
	started func(id string)
	ended   func(id string, result *value.Dict)
}

type jobWatchKey struct{}

// restore adds a job that ended in an earlier run.
func (j *jobs) restore(id string, result *value.Dict) {
	ended := &job{done: make(chan struct{}), cancel: func() {}, result: result}
	close(ended.done)
	j.byID.Store(id, ended)
}

func (j *jobs) start(ctx context.Context, limit time.Duration, run func(context.Context) (*value.Dict, error)) *value.Dict {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(profile.Untimed(ctx)), limit)
	watch, watched := ctx.Value(jobWatchKey{}).(jobWatch)
	id, started := cmp.Or(watch.id, "j"+rand.Text()), &job{done: make(chan struct{}), cancel: cancel}
	if j.byID.Store(id, started); watched {
		watch.started(id)
	}
	j.running.Go(func() {
		defer close(started.done)
		defer cancel()
		var err error
		if started.result, err = run(ctx); errors.Is(err, context.DeadlineExceeded) {
			started.result = failure(jobTimedOut).data
		} else if err != nil {
			started.result = failure(err.Error()).data
		}
		if watched && !errors.Is(ctx.Err(), context.Canceled) {
			watch.ended(id, started.result)
		}
	})
	return value.NewDict("started", 1, "finished", 0, "ansible_job_id", id, "results_file", "", "changed", true, "failed", 0)
}

func (j *jobs) cancelAll() {
	for _, entry := range j.byID.Range {
		if known, ok := entry.(*job); ok {
			known.cancel()
		}
	}
}

// status answers for a module with the trait reports_jobs, if the job is one of these.
func (j *jobs) status(args *value.Dict) (*value.Dict, bool) {
	id := value.Str(args.At("jid"))
	entry, _ := j.byID.Load(id)
	known, ok := entry.(*job)
	if !ok {
		return nil, false
	}
	result := value.NewDict("started", 1, "finished", 0, "ansible_job_id", id, "results_file", "", "stdout", "", "stderr", "")
	if args.At("mode") == "cleanup" {
		j.byID.Delete(id)
		result.Set("erased", "")
		return result, true
	}
	select {
	case <-known.done:
		result.Update(known.result)
		result.Set("finished", 1)
	default:
	}
	return result, true
}

// isUntraced reports whether a job's last status fails to tell how it ended, as when a reboot has taken its files.
func (c *call) isUntraced(id value.Value, status *value.Dict) bool {
	_, here := c.jobs.byID.Load(value.Str(id))
	return !here && !status.Has("rc") && status.At("msg") != jobTimedOut
}

// await polls a job until it ends. It looks soon at first, and then every interval.
func (c *call) await(ctx context.Context, id value.Value, limit, interval time.Duration) (*value.Dict, error) {
	deadline := time.Now().Add(limit)
	reported := time.Now()
	for wait := 20 * time.Millisecond; sleep(ctx, min(wait, interval)); wait = min(2*wait, interval) {
		result, err := c.invoke(ctx, catalog.AsyncStatus, value.NewDict("jid", id), 0)
		if err != nil && !target.IsUnreachable(err) {
			return nil, err
		}
		switch {
		case value.Truthy(result.At("finished")) || value.Truthy(result.At("failed")):
			c.emit(event.AsyncDone{Host: c.host.name, Job: value.Str(id), Failed: value.Truthy(result.At("failed"))})
			if c.isUntraced(id, result) {
				c.cutOff.Store(true)
			}
			// The result stands even if its files cannot be removed.
			_, _ = c.invoke(ctx, catalog.AsyncStatus, value.NewDict("jid", id, "mode", "cleanup"), 0)
			return result, nil
		case time.Now().After(deadline.Add(time.Second)):
			c.emit(event.AsyncDone{Host: c.host.name, Job: value.Str(id), Failed: true})
			c.cutOff.Store(true)
			late := failure(fmt.Sprintf("async task did not complete within the requested time - %ds", int(limit.Seconds()))).data
			late.Set("async_result", result.Clone())
			return late, nil
		case time.Since(reported) >= interval:
			reported = time.Now()
			c.emit(event.AsyncPoll{Host: c.host.name, Job: value.Str(id)})
		}
	}
	return nil, ctx.Err()
}
