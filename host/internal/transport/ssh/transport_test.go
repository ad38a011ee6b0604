package ssh

import (
	"testing"

	"github.com/wasible/wasible/host/internal/transport"
	"github.com/wasible/wasible/host/internal/transport/ssh/sshtest"
	"github.com/wasible/wasible/host/internal/transport/transporttest"
)

func TestTransport(t *testing.T) {
	t.Parallel()
	server := sshtest.Start(t, "Subsystem sftp internal-sftp")
	transporttest.Run(t, New(transport.Options{}), endpointOf(server, ""))
}
