package link

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/wasible/wasible/host/internal/executor"
	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/fence"
	"github.com/wasible/wasible/host/internal/fields"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

// Serve is the executor. It returns when the connection or the context has ended and its tasks are tidied up.
// Commands that are running then go on by themselves.
func Serve(ctx context.Context, s Settings, program string, r io.Reader, w io.Writer) error {
	host := &executor.Host{Tag: s.Tag, Program: program}
	if s.OnTerminal {
		host.Terminal = executor.TakeTerminal()
	}
	login := executor.WatchLogin(s.Profiles)
	mux, err := wire.Accept(s.Key, r, w)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { mux.Fail(ctx.Err()) })()
	life, abandon := context.WithCancelCause(context.Background())
	var busy sync.RWMutex
	go mux.Receive(func(lane *wire.Lane) {
		go func() {
			busy.RLock()
			defer busy.RUnlock()
			ctx, stop := context.WithCancel(life)
			defer stop()
			defer context.AfterFunc(lane.Stopped(), stop)()
			(&server{host: host, login: login, in: newReader(lane, maxDown), out: &writer{w: upward{lane}}}).serve(ctx)
			lane.Close()
		}()
	})
	<-mux.Done()
	abandon(executor.ErrAbandoned)
	busy.Lock()
	defer busy.Unlock()
	return nil
}

// upward tells a command's failure to print from a reason to stop it.
type upward struct{ *wire.Lane }

func (u upward) Write(p []byte) (int, error) {
	n, err := u.Lane.Write(p)
	if err != nil {
		err = executor.ErrAbandoned
	}
	return n, err
}

// server serves the tasks of one lane, one after the other.
type server struct {
	host  *executor.Host
	login *executor.Login
	in    *reader
	out   *writer

	task     *executor.Task
	fence    *fence.Fence
	skipping bool // the rest of the batch
}

func (s *server) serve(ctx context.Context) {
	s.task = s.host.NewTask(nil)
	for ctx.Err() == nil && s.step(ctx) == nil {
	}
	s.task.Close()
	_ = s.out.add(kindEnded, nil)
	_ = s.out.flush()
}

func (s *server) step(ctx context.Context) error {
	kind, body, err := s.in.next()
	switch {
	case err != nil:
		return err
	case kind == kindLast:
		s.skipping = false
		return s.out.flush()
	case kind == kindFence: // even while skipping, since it is not sent again
		if s.fence = new(fence.Fence); fields.Read(body, s.fence.Fields) {
			return nil
		}
	case s.skipping, kind == kindContent, kind == kindComplete: // or content that its call has left unread
		return nil
	case kind == kindBegin && len(body) > 0:
		return s.begin(body[0] != 0, string(body[1:]))
	case kind == kindCall && len(body) > 10:
		return s.call(ctx, body)
	}
	return wire.ErrGarbled
}

func (s *server) begin(check bool, variables string) error {
	s.task.Close()
	s.task = s.host.NewTask(operation.ParseVariables(variables))
	if s.skipping = check && s.login.HasChanged(); s.skipping {
		return errors.Join(s.out.add(kindStale, nil), s.out.flush())
	}
	return nil
}

func (s *server) call(ctx context.Context, body []byte) error {
	flags := body[0]
	c := &operation.Call{Size: int64(binary.BigEndian.Uint64(body[2:])), Live: flags&flagLive != 0, Confinement: fence.Confinement(body[1])}
	if flags&flagFenced != 0 {
		c.Fence = cmp.Or(s.fence, new(fence.Fence))
	}
	if err := protocol.Parse(bytes.Clone(body[10:]), &c.Op); err != nil {
		return err
	}
	c.Out, c.Err = chunks{s.out, kindOut, c.Live}, chunks{s.out, kindErr, c.Live}
	if flags&flagSubject != 0 {
		c.Subject = c.Path
	}
	content := &content{in: s.in}
	if flags&flagContent != 0 {
		c.Open = content.open
	}
	if c.IsChange() {
		s.login.Wait()
	}
	if !c.IsQuery() && c.Kind() != protocol.OpWrite && c.Kind() != protocol.OpAttrs {
		_ = s.out.flush() // it may take long, and a link that is lost meanwhile should not take earlier results with it
	}
	s.task.Do(ctx, c)
	wasRead := content.end() || c.Open == nil
	s.skipping = c.StopsBatch()
	if err := s.answer(c); err != nil || wasRead && !s.skipping {
		return err
	}
	return s.out.flush() // so that the controller stops sending
}

func (s *server) answer(c *operation.Call) error {
	r := c.Result
	var body []byte
	for i := range r.Entries {
		body, _ = protocol.Append(body[:0], &r.Entries[i]) // it has nothing that cannot be written
		_ = s.out.add(kindEntry, body)
	}
	for _, path := range r.Paths {
		_ = s.out.add(kindPath, []byte(path))
	}
	r.Entries, r.Paths = nil, nil
	head := []byte{flagIf(c.InDoubt, flagInDoubt)}
	body, err := protocol.Append(head, &r)
	if err != nil || len(body) > maxUp || isCrowded(body) {
		c.Result = protocol.Result{}
		c.Finish(errors.New("the result is too large"))
		s.skipping = c.StopsBatch()
		return s.answer(c)
	}
	return s.out.add(kindResult, body)
}
