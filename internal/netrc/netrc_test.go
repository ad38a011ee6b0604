package netrc

import (
	"strings"
	"testing"
)

func TestLogin(t *testing.T) {
	const text = `# ann's machine a
machine a login ann password "one two"
machine b login bob
macdef init
machine a login macro password macro

default login guest password open
machine D user dan account x password it's#1\"
`
	for _, form := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
		for host, want := range map[string]string{"a": "ann:one two", "b": ":", "c": "guest:open", "d": `dan:it's#1"`} {
			if user, password := Login(form, host); user+":"+password != want {
				t.Errorf("%s: got %s:%s, want %s", host, user, password, want)
			}
		}
	}
}
