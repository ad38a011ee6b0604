package remote

import (
	"context"
	"errors"
	"fmt"
	"net"

	"golang.org/x/crypto/ssh"

	"github.com/wasible/wasible/host/internal/remote/sshconn"
	"github.com/wasible/wasible/host/internal/target"
)

// sshTransport runs shells in the sessions of one SSH connection.
type sshTransport struct{ *sshconn.Conn }

// dialSSH logs in. If patient, it keeps trying a port that refuses, for the endpoint's timeout.
func dialSSH(ctx context.Context, l *login, patient bool) (transport, error) {
	e := l.endpoint
	conn, err := l.pool.dialer.Dial(ctx, sshconn.Request{
		Host: e.Host, Port: e.Port, User: e.User, Password: e.Password, KeyFile: e.KeyFile, Args: e.SSHArgs,
		HostKeyChecking: e.HostKeyChecking, Timeout: l.timeout(), Retries: e.Retries, Patient: patient,
	})
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, &target.UnreachableError{Cause: err}
	}
	return sshTransport{conn}, nil
}

func (t sshTransport) lost() error                     { return t.Err() }
func (t sshTransport) probe(ctx context.Context) error { return t.Ping(ctx) }
func (t sshTransport) close()                          { t.Close() }

func (t sshTransport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	return t.Dial(ctx, network, address)
}

func (t sshTransport) start(ctx context.Context, command string, terminal bool) (process, error) {
	channel, err := t.Exec(ctx, command, terminal)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return process{}, fmt.Errorf("%w: %w", errNoSession, err)
	} else if err != nil {
		return process{}, err
	}
	// Closing sends a packet, which can block on a link that has stalled.
	p := process{stdin: channel, stdout: channel, exited: channel.Exited, release: func() { go func() { _ = channel.Close() }() }}
	if !terminal {
		p.stderr = channel.Stderr()
	}
	return p, nil
}
