package pluginsource

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/wasible/wasible/host/internal/httpclient/origintest"
)

func TestCredentialsDoNotFollowARedirect(t *testing.T) {
	const wasm = "\x00asm"
	address := strings.TrimPrefix(origintest.Redirect(t, []byte(wasm)), "http://")
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	logins := fmt.Appendf(nil, `{"auths": {%q: {"username": "ann", "password": "sesame"}}}`, address)
	if err := os.WriteFile(os.Getenv("DOCKER_CONFIG")+"/config.json", logins, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{"http://ann:sesame@" + address + "/p.wasm?token=sesame", "oci://" + address + "/team/p:1"} {
		got, err := Fetch(t.Context(), source, fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(wasm))))
		if string(got) != wasm || err != nil {
			t.Errorf("%s: got %q, %v", source, got, err)
		}
	}
}
