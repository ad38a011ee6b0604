package remote

import (
	"testing"

	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/sdk/protocol"
)

func TestLargeFilesWithAndWithoutSFTP(t *testing.T) {
	t.Parallel()
	data := noise(sftpThreshold + 1)
	for subsystem, works := range map[string]bool{
		"Subsystem sftp internal-sftp":    true,
		"Subsystem sftp internal-sftp -R": false,
		"Subsystem sftp echo Welcome":     false,
		"":                                false,
	} {
		s := newSite(t, endpointOf(sshtest.Start(t, subsystem)), Become{})
		r := s.ok(op{Op: protocol.OpWrite, Path: s.path("f"), Data: data, Checksum: "sha1"})
		equal(t, subsystem, r.Info.Checksum, digest(string(data)))
		equal(t, subsystem+" was used", !s.pool.login(s.endpoint).current().noSFTP.Load(), works)
	}
}
