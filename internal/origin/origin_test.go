package origin

import (
	"net/url"
	"testing"
)

func TestSame(t *testing.T) {
	home, _ := url.Parse("https://repo.example/a")
	for address, want := range map[string]bool{
		"HTTPS://ann@Repo.Example:443/b?c": true,
		"http://repo.example/a":            false,
		"http://repo.example:443/a":        false,
		"https://repo.example:8443/a":      false,
		"https://cdn.repo.example/a":       false,
		"https://repo.example@other/a":     false,
	} {
		if other, err := url.Parse(address); err != nil || Same(home, other) != want {
			t.Errorf("%s: want %v (%v)", address, want, err)
		}
	}
}

func TestSecretHeader(t *testing.T) {
	for name, want := range map[string]bool{
		"authorization": true, "Cookie": true, "PRIVATE-TOKEN": true, "X-Api-Key": true, "apikey": true, "X-JFrog-Art-Api": true,
		"Accept": false, "User-Agent": false, "Range": false, "X-GitHub-Api-Version": false, "If-Modified-Since": false,
	} {
		if SecretHeader(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
