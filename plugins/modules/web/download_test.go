package web

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/wasible/wasible/sdk/go/plugintest"
	"github.com/wasible/wasible/sdk/protocol"
	"github.com/wasible/wasible/sdk/value"
)

func init() { Register() }

func TestDownloadNeedsNoGzip(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte("plain"))
	_ = writer.Close()
	files := map[string][]byte{}
	host := func(op protocol.Op) (result protocol.Result) {
		switch op.Op {
		case protocol.OpExec:
			return protocol.Result{Error: &protocol.Error{Code: protocol.NotFound, Message: "no such program"}}
		case protocol.OpTemp:
			result.Path = "/tmp/t"
		case protocol.OpHTTP:
			files[op.Path] = packed.Bytes()
			result.HTTP = &protocol.HTTPResponse{Status: 200, Headers: []protocol.Header{{Name: "Content-Encoding", Value: "gzip"}}}
		case protocol.OpWrite, protocol.OpRename:
			files[op.Path] = append(op.Data, files[op.From]...)
		case protocol.OpIdentity:
			result.Identity = &protocol.Identity{}
		}
		result.Info, result.Data = &protocol.FileInfo{}, files[op.Path]
		if op.Path == "/srv" {
			result.Info = &protocol.FileInfo{Type: protocol.TypeDir, Writable: true}
		} else if result.Data != nil {
			result.Info = &protocol.FileInfo{Type: protocol.TypeFile, Readable: true, Checksum: string(result.Data)}
		}
		return result
	}
	_, err := plugintest.Host(host).Module("get_url", value.NewDict("url", "http://server.example/a", "dest", "/srv/a", "decompress", true))
	if got := string(files["/srv/a"]); err != nil || got != "plain" {
		t.Errorf("got %q, %v", got, err)
	}
}
