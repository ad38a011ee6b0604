package link

import (
	"errors"
	"io"
	"sync"

	"github.com/wasible/wasible/host/internal/executor/wire"
	"github.com/wasible/wasible/host/internal/operation"
	"github.com/wasible/wasible/sdk/protocol"
)

var errContentGone = errors.New("the content can be read only once")

// content reads the records that follow a call. net/http may still be reading it when the call is over.
type content struct {
	in *reader

	mu    sync.Mutex
	rest  []byte
	begun bool
	err   error
}

// open works again as long as nothing has been read, as after a TLS handshake that has failed.
func (c *content) open() (io.ReadCloser, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.begun {
		return nil, errContentGone
	}
	return io.NopCloser(c), nil
}

func (c *content) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.begun = true
	for len(c.rest) == 0 {
		if c.err != nil {
			return 0, c.err
		}
		switch kind, body, err := c.in.next(); {
		case err != nil:
			c.err = err
		case kind == kindContent:
			c.rest = body
		case kind != kindComplete:
			c.err = wire.ErrGarbled
		case len(body) > 0:
			c.err = operation.Failf(protocol.Failed, "%s", body)
		default:
			c.err = io.EOF
		}
	}
	n := copy(p, c.rest)
	c.rest = c.rest[n:]
	return n, nil
}

// end gives the lane back to the server. It reports whether the content was read to its end.
func (c *content) end() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	wasRead := c.err != nil
	c.rest, c.err = nil, errContentGone
	return wasRead
}
