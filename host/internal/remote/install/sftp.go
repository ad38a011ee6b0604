package install

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/pkg/sftp"

	"github.com/wasible/wasible/host/internal/transport"
)

// sftpPatience is for a server that never answers, as under a ForceCommand.
const sftpPatience = 10 * time.Second

// put fills a file that must exist, which shows that SFTP sees the same files as the shell.
func put(ctx context.Context, server transport.SFTPServer, name string, content []byte) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	silent := time.AfterFunc(sftpPatience, cancel)
	defer silent.Stop()
	session, err := server.SFTP(ctx)
	if err != nil {
		return err
	}
	// The server may never confirm the close, so the client reads through a pipe that we can end.
	replies, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, session)
		feed.CloseWithError(err)
	}()
	context.AfterFunc(ctx, func() {
		_ = replies.Close()
		_ = session.Close()
	})
	client, err := sftp.NewClientPipe(replies, session)
	if err != nil {
		return err
	}
	file, err := client.OpenFile(name, os.O_WRONLY)
	if err != nil {
		return err
	}
	silent.Stop()
	_, err = file.ReadFromWithConcurrency(bytes.NewReader(content), 0)
	return errors.Join(err, file.Close())
}
