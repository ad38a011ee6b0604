package certificates

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/wasible/wasible/sdk/go/plugin"
)

// handshake returns the certificates that a server shows. It speaks TLS itself, since the host's TLS tells only the first.
func handshake(t *plugin.Task) (presented []*x509.Certificate, err error) {
	first := address(t, "")
	if t.Has("proxy_host") {
		first = address(t, "proxy_")
	}
	stream, err := t.OpenStream(first, float64(t.Int("timeout")))
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	stream.Timeout = float64(t.Int("timeout"))
	if t.Has("proxy_host") {
		err = tunnel(stream, address(t, ""))
	}
	if err == nil && t.String("starttls") == "mysql" {
		err = askMySQLForTLS(stream)
	}
	if err != nil {
		return nil, err
	}
	client := tls.Client(connection{stream: stream}, &tls.Config{
		ServerName:         cmp.Or(t.String("server_name"), t.String("host")),
		InsecureSkipVerify: true, // the caller checks the chain, and Ansible checks no name
	})
	if err := client.Handshake(); err != nil {
		return nil, err
	}
	return client.ConnectionState().PeerCertificates, nil
}

func address(t *plugin.Task, prefix string) string {
	return net.JoinHostPort(t.String(prefix+"host"), t.String(prefix+"port"))
}

// connection is a stream with the methods that a handshake calls.
type connection struct {
	net.Conn
	stream *plugin.Stream
}

func (c connection) Read(p []byte) (int, error)  { return c.stream.Read(p) }
func (c connection) Write(p []byte) (int, error) { return c.stream.Write(p) }

func tunnel(proxy io.ReadWriter, address string) error {
	if strings.ContainsAny(address, " \r\n") {
		return fmt.Errorf("%q is no address", address)
	}
	if _, err := fmt.Fprintf(proxy, "CONNECT %s HTTP/1.0\r\n\r\n", address); err != nil {
		return err
	}
	var head []byte
	for buffer := make([]byte, 4096); !bytes.Contains(head, []byte("\r\n\r\n")) && len(head) < 1<<16; {
		n, err := proxy.Read(buffer)
		if err != nil {
			return err
		}
		head = append(head, buffer[:n]...)
	}
	status, _, _ := strings.Cut(string(head), "\r\n")
	if _, code, _ := strings.Cut(status, " "); !strings.HasPrefix(code, "2") {
		return fmt.Errorf("the proxy answered %q", status)
	}
	return nil
}

// askMySQLForTLS reads the server's greeting, and answers with an SSLRequest packet.
func askMySQLForTLS(server io.ReadWriter) error {
	const protocol41, useTLS, secureConnection = 1 << 9, 1 << 11, 1 << 15
	var header [4]byte
	if _, err := io.ReadFull(server, header[:]); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, server, int64(binary.LittleEndian.Uint32(header[:])&0xffffff)); err != nil {
		return err
	}
	return binary.Write(server, binary.LittleEndian, struct {
		Header                  [4]byte
		Capabilities, MaxPacket uint32
		Charset                 byte
		_                       [23]byte
	}{Header: [4]byte{32, 0, 0, 1}, Capabilities: protocol41 | useTLS | secureConnection, MaxPacket: 1 << 24, Charset: 33})
}
