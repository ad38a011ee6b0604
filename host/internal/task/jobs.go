package task

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/wasible/wasible/host/internal/profile"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// Jobs are the async tasks of modules that cannot detach on the target, and so go on in this process.
type Jobs struct {
	running sync.WaitGroup
	byID    sync.Map
}

type job struct {
	done   chan struct{}
	cancel func()
	reply  reply
}

type jobRequest struct {
	limit time.Duration
	watch *JobWatch // may be nil
}

func (r *jobRequest) lifetime() time.Duration { return protocol.JobLifetime(int(r.limit.Seconds())) }

// JobWatch follows a job that its task does not wait for.
type JobWatch struct {
	ID      string // to give the job, if not a new one
	Started func(id string)
	Ended   func(id string, result *value.Dict)
}

// Restore adds a job that ended in an earlier run.
func (j *Jobs) Restore(id string, result *value.Dict) {
	ended := &job{done: make(chan struct{}), cancel: func() {}, reply: reply{data: result}}
	close(ended.done)
	j.byID.Store(id, ended)
}

// Wait returns when no job is running.
func (j *Jobs) Wait() { j.running.Wait() }

// Cancel stops all jobs.
func (j *Jobs) Cancel() {
	for _, entry := range j.byID.Range {
		entry.(*job).cancel()
	}
}

func (j *Jobs) start(ctx context.Context, request *jobRequest, run func(context.Context) (reply, error)) *value.Dict {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(profile.Untimed(ctx)), request.lifetime())
	id, watch := "j"+rand.Text(), request.watch
	if watch != nil {
		id = cmp.Or(watch.ID, id)
		watch.Started(id)
	}
	started := &job{done: make(chan struct{}), cancel: cancel}
	j.byID.Store(id, started)
	j.running.Go(func() {
		defer close(started.done)
		defer cancel()
		var err error
		started.reply, err = run(ctx)
		if errors.Is(err, context.DeadlineExceeded) {
			started.reply.data = value.NewDict("failed", true, "msg", "Timeout exceeded")
		} else if err != nil {
			started.reply.data = failed(err.Error()).Data
		}
		if watch != nil && !errors.Is(ctx.Err(), context.Canceled) {
			watch.Ended(id, started.reply.data)
		}
	})
	return value.NewDict("started", 1, "finished", 0, "ansible_job_id", id, "results_file", "", "changed", true, "failed", 0)
}

func (j *Jobs) has(id string) bool {
	_, found := j.byID.Load(id)
	return found
}

// status answers for a module with the trait reports_jobs, if the job is one of these.
func (j *Jobs) status(args *value.Dict) (status reply, found bool) {
	id := value.Str(args.At("jid"))
	entry, found := j.byID.Load(id)
	if !found {
		return status, false
	}
	status.data = value.NewDict("started", 1, "finished", 0, "ansible_job_id", id, "results_file", "", "stdout", "", "stderr", "")
	if args.At("mode") == "cleanup" {
		j.byID.Delete(id)
		status.data.Set("erased", "")
		return status, true
	}
	select {
	case <-entry.(*job).done:
		ended := entry.(*job).reply
		status.data.Update(ended.data)
		status.data.Set("finished", 1)
		status.inDoubt = ended.inDoubt
	default:
	}
	return status, true
}
