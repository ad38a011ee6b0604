package commands

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/wasible/wasible/internal/pyjson"
	"github.com/wasible/wasible/plugins/internal/program"
	"github.com/wasible/wasible/sdk/go/plugin"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

// A job's file holds its result as JSON. While the key jobFormat is there, that
// result is still to be completed from the files that the detached command leaves.
const (
	jobFormat  = "wasible_job"
	jobVersion = int64(1)
)

const killedStatus = -9

var jobOutputs = []string{".rc", ".out", ".err"}

// Check mode writes nothing, so there the job's id tells its outcome.
const (
	skippedJob   = "j0.0"
	unchangedJob = "j0.1"
	changedJob   = "j0.2"
)

func predictJob(t *plugin.Task) {
	id := unchangedJob
	if t.Result.Has("skipped") {
		id = skippedJob
	} else if value.Truthy(t.Result.At("changed")) {
		id = changedJob
	}
	t.Result = value.NewDict("changed", true, "started", 1, "finished", 0, "ansible_job_id", id)
}

func jobFile(t *plugin.Task, id string) (string, error) {
	results, _ := t.Do(
		protocol.Op{Op: protocol.OpVar, Name: "ansible_async_dir"},
		protocol.Op{Op: protocol.OpEnv, Name: "ANSIBLE_ASYNC_DIR", Controller: true})
	dir := "~/.ansible_async"
	if env, _ := results[1].Value.(*value.Dict); env.Has("ANSIBLE_ASYNC_DIR") {
		dir = value.Str(env.At("ANSIBLE_ASYNC_DIR"))
	}
	if variable := results[0]; variable.Error == nil {
		dir = value.Str(variable.Value)
	} else if variable.Error.Code != protocol.NotFound {
		return "", variable.Error
	}
	expanded, err := expandWords(t, []string{dir})
	if err != nil {
		return "", err
	}
	return path.Join(expanded[0], id), nil
}

// startJob detaches op. Without one, the job is born finished, with the task's result and failure.
func startJob(t *plugin.Task, op *protocol.Op, failure error) error {
	if t.Check {
		if failure == nil {
			predictJob(t)
		}
		return failure
	}
	id := "j" + strconv.FormatInt(1+rand.Int64N(1e12), 10) + "." + strconv.Itoa(rand.IntN(1e5))
	file, err := jobFile(t, id)
	if err != nil {
		return err
	}
	if op != nil {
		op.Detach, op.Timeout = file, protocol.JobLifetime(t.Async).Seconds()
		record := t.Result.Clone()
		record.Update(value.NewDict(jobFormat, jobVersion, "strip_empty_ends", t.Bool("strip_empty_ends")))
		results, err := saveJob(t, file, record, *op)
		if err != nil {
			if len(results) == 0 || results[len(results)-1].Error.Code == protocol.Skipped {
				return err
			}
			op, failure = nil, explainLaunch(t, op, err)
		}
	}
	if op == nil {
		if failure != nil {
			t.Result.Update(value.NewDict("failed", true, "msg", failure.Error()))
		}
		if _, err := saveJob(t, file, t.Result); err != nil {
			return err
		}
	}
	t.Result = value.NewDict("changed", true, "started", 1, "finished", 0, "ansible_job_id", id, "results_file", file)
	return nil
}

func saveJob(t *plugin.Task, file string, record *value.Dict, then ...protocol.Op) ([]protocol.Result, error) {
	text, err := pyjson.Dumps(record, pyjson.Options{})
	if err != nil {
		return nil, err
	}
	return t.Do(append([]protocol.Op{
		{Op: protocol.OpMkdir, Path: path.Dir(file), Parents: true},
		{Op: protocol.OpWrite, Path: file, Data: []byte(text), Mode: new(0o600)},
	}, then...)...)
}

func asyncStatus(t *plugin.Task) error {
	id := t.String("jid")
	file, err := jobFile(t, id)
	if err != nil {
		return err
	}
	t.Result.Update(value.NewDict("started", 1, "finished", 1, "stdout", "", "stderr", "", "ansible_job_id", id, "results_file", file))
	if id == skippedJob || id == unchangedJob || id == changedJob {
		t.Result.Update(value.NewDict("rc", 0, "changed", id == changedJob))
		if id == skippedJob {
			skip(t, wouldHaveRun)
		}
		return nil
	}
	results, _ := t.Do(protocol.Op{Op: protocol.OpRead, Path: file}, protocol.Op{Op: protocol.OpRead, Path: file + ".rc"})
	job, status := results[0], results[1]
	switch {
	case id == "" || strings.Contains(id, "/") || job.Error != nil && job.Error.Code == protocol.NotFound:
		return errors.New("could not find job")
	case job.Error != nil:
		return job.Error
	case t.String("mode") == "cleanup":
		return eraseJob(t, file)
	}
	record, detached, err := parseJob(job.Data)
	switch {
	case err != nil:
		return errors.New("Could not parse job output in " + file + ": " + err.Error())
	case !detached:
		t.Result.Update(record)
		return nil
	case status.Error != nil && status.Error.Code == protocol.NotFound:
		t.Set("finished", 0)
		return nil
	case status.Error != nil:
		return status.Error
	}
	return collectJob(t, file, record, job, status)
}

func parseJob(data []byte) (record *value.Dict, detached bool, err error) {
	parsed, err := pyjson.Loads(string(data))
	if err != nil {
		return nil, false, err
	}
	record, ok := parsed.(*value.Dict)
	if !ok {
		return nil, false, errors.New("not a JSON object")
	}
	version, detached := record.Delete(jobFormat)
	if detached && !value.Equal(version, jobVersion) {
		return nil, false, errors.New("unknown format " + value.Repr(version))
	}
	return record, detached, nil
}

func collectJob(t *plugin.Task, file string, record *value.Dict, job, status protocol.Result) error {
	outputs, _ := t.Do(program.Read(file+".out"), program.Read(file+".err"), program.ZoneQuery())
	if failure := cmp.Or(outputs[0].Error, outputs[1].Error); failure != nil {
		return failure
	}
	text := strings.TrimSpace(string(status.Data))
	if text == "timeout" {
		t.Set("rc", killedStatus) // which tells the host that the job's outcome is known
		t.Set("stdout", string(outputs[0].Data))
		t.Set("stderr", string(outputs[1].Data))
		return errors.New("Timeout exceeded")
	}
	rc, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("Could not parse job output in " + file + ".rc: " + value.Repr(text))
	}
	strip, _ := record.Delete("strip_empty_ends")
	t.Result.Update(record)
	done := protocol.Result{RC: rc, Stdout: outputs[0].Data, Stderr: outputs[1].Data}
	zone := program.ZoneOffset(outputs[2])
	return finish(t, done, value.Truthy(strip), modified(job.Info).Add(zone), modified(status.Info).Add(zone))
}

func modified(info *protocol.FileInfo) time.Time { return time.UnixMicro(int64(info.Mtime * 1e6)) }

func eraseJob(t *plugin.Task, file string) error {
	t.Result.Delete("results_file")
	t.Result.Update(value.NewDict("started", 0, "finished", 0, "erased", file))
	if t.Check {
		return nil
	}
	ops := []protocol.Op{{Op: protocol.OpRemove, Path: file}}
	for _, suffix := range jobOutputs {
		ops = append(ops, protocol.Op{Op: protocol.OpRemove, Path: file + suffix})
	}
	_, err := t.Do(ops...)
	return err
}
