package plugin

import (
	"io"

	"github.com/wasible/wasible/sdk/protocol"
)

// streamChunk keeps one message well within the host's limit, however its bytes are escaped.
const streamChunk = 1 << 20

// Stream is a socket that stays open until it is closed or the call ends. It is an io.ReadWriteCloser.
// Each Read and Write is a round trip, so put a bufio.Reader around it for small reads.
type Stream struct {
	Timeout float64 // seconds, for each operation; 0 is no limit

	host       *Host
	number     int
	controller bool
}

// OpenStream connects from the target to host:port, or to the path of a unix socket.
func (h *Host) OpenStream(address string, timeout float64) (*Stream, error) {
	return h.openStream(address, timeout, false)
}

// OpenControllerStream is OpenStream from the controller.
func (h *Host) OpenControllerStream(address string, timeout float64) (*Stream, error) {
	return h.openStream(address, timeout, true)
}

func (h *Host) openStream(address string, timeout float64, controller bool) (*Stream, error) {
	h.streams++
	s := &Stream{Timeout: timeout, host: h, number: h.streams, controller: controller}
	if _, err := s.run(protocol.Op{Op: protocol.OpStreamOpen, Address: address}); err != nil {
		return nil, err
	}
	return s, nil
}

// Op aims an operation at the stream, to put it in a batch or to send a handle.
func (s *Stream) Op(op protocol.Op) protocol.Op {
	op.Stream, op.Controller, op.Timeout = s.number, s.controller, s.Timeout
	return op
}

func (s *Stream) run(op protocol.Op) ([]byte, error) {
	result, err := s.host.One(s.Op(op))
	return result.Data, err
}

// Read waits for at least one byte. It gives io.EOF once the peer has closed.
func (s *Stream) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return 0, nil
	}
	data, err := s.run(protocol.Op{Op: protocol.OpStreamReceive, Limit: int64(min(len(p), streamChunk))})
	if err == nil && len(data) == 0 {
		err = io.EOF
	}
	return copy(p, data), err
}

// Write sends all of p.
func (s *Stream) Write(p []byte) (int, error) {
	for sent := 0; sent < len(p); sent += streamChunk {
		if _, err := s.run(protocol.Op{Op: protocol.OpStreamSend, Data: p[sent:min(sent+streamChunk, len(p))]}); err != nil {
			return sent, err
		}
	}
	return len(p), nil
}

// StartTLS encrypts the rest of the stream, and returns the peer's certificate in DER.
func (s *Stream) StartTLS(tls protocol.TLS) ([]byte, error) {
	return s.run(protocol.Op{Op: protocol.OpStreamTLS, TLS: &tls})
}

// Close ends the stream. To close it again is no error.
func (s *Stream) Close() error {
	_, err := s.run(protocol.Op{Op: protocol.OpStreamClose})
	return err
}
