package remote

import (
	"context"
	"errors"
	"io"
	"os"
	"path"

	"github.com/pkg/sftp"

	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/sdk/protocol"
)

// sftpThreshold is the size from which SFTP's speed makes up for opening its session.
const sftpThreshold = 8 << 20

// prefersSFTP is never true with become: the SFTP server runs as the login user.
func (tr *trip) prefersSFTP(c *call) bool {
	_, hasSFTP := tr.conn.link.(transport.SFTPServer)
	return hasSFTP && c.size() >= sftpThreshold && !becomes(tr.target.become) && !tr.conn.noSFTP.Load()
}

// offerSFTP fills the file that the shell has staged, or tells it to take the content itself.
func (tr *trip) offerSFTP(ctx context.Context, c *call, staged string) error {
	if !path.IsAbs(staged) {
		staged = tr.s.dir + "/" + staged
	}
	answer := "sent\n"
	file, closeSession, err := tr.openSFTP(ctx, staged)
	if err != nil {
		tr.conn.noSFTP.Store(true)
		answer = "stdin\n"
	} else {
		defer closeSession()
		defer context.AfterFunc(ctx, closeSession)()
		content, feed := io.Pipe()
		defer content.Close()
		go func() { feed.CloseWithError(c.copyContent(feed)) }()
		_, err := file.ReadFromWithConcurrency(content, 0)
		if err := errors.Join(err, file.Close()); err != nil {
			c.fail(protocol.Failed, "cannot write '"+c.Path+"' (is the disk full?): "+lastWords(err.Error()))
			answer = "failed\n"
		}
	}
	if _, err := io.WriteString(tr.s.stdin, answer); err != nil {
		return errShellEnded
	}
	return ctx.Err()
}

// openSFTP opens a file that must exist, which shows that SFTP sees the same files as the shell.
func (tr *trip) openSFTP(ctx context.Context, name string) (file *sftp.File, closeSession func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, tr.target.login.timeout())
	defer cancel()
	session, err := tr.conn.link.(transport.SFTPServer).SFTP(ctx)
	if err != nil {
		return nil, nil, err
	}
	// The server may never confirm the close, so the client reads through a pipe that we can end.
	replies, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, session)
		feed.CloseWithError(err)
	}()
	closeSession = func() {
		_ = replies.Close()
		go func() { _ = session.Close() }()
	}
	defer context.AfterFunc(ctx, closeSession)()
	client, err := sftp.NewClientPipe(replies, session)
	if err == nil {
		file, err = client.OpenFile(name, os.O_WRONLY)
	}
	if err != nil {
		closeSession()
	}
	return file, closeSession, err
}
