// Package pipeconn presents a program's input and output as a network connection.
package pipeconn

import (
	"io"
	"net"
	"sync"
	"time"
)

type conn struct {
	io.Reader
	io.Writer
	end func()
}

// New returns a connection whose first Close calls end, which must make reads
// and writes return. It has no deadlines: close it instead.
func New(r io.Reader, w io.Writer, end func()) net.Conn { return &conn{r, w, sync.OnceFunc(end)} }

func (c conn) Close() error {
	c.end()
	return nil
}

func (conn) LocalAddr() net.Addr              { return &net.TCPAddr{} }
func (conn) RemoteAddr() net.Addr             { return &net.TCPAddr{} }
func (conn) SetDeadline(time.Time) error      { return nil }
func (conn) SetReadDeadline(time.Time) error  { return nil }
func (conn) SetWriteDeadline(time.Time) error { return nil }
