package source

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"port", "proto", "db_host", "db_hosts", "ansible_user", "x"}
	for name, want := range map[string]string{
		"prot": "port", "PORT": "port", "db-host": "db_host", "db_hots": "db_host", "ansibel_usr": "ansible_user", "y": "", "address": "", "": "",
	} {
		if got := Nearest(name, known); got != want {
			t.Errorf("%q is nearest to %q, want %q", name, got, want)
		}
	}
}
