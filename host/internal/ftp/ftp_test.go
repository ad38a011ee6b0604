package ftp

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
)

// download gets a URL from a server that answers each command by its first word, and sends "data" on port 258.
func download(t *testing.T, address string, answers map[string]string) (string, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := Get(request, nil, func(_ context.Context, _, address string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			defer server.Close()
			if address == "site.example:258" {
				_, _ = io.WriteString(server, "data")
				return
			}
			_, _ = io.WriteString(server, "220 hello\r\n")
			for lines := bufio.NewScanner(server); lines.Scan(); {
				command, _, _ := strings.Cut(lines.Text(), " ")
				_, _ = io.WriteString(server, cmp.Or(answers[command], "200 fine")+"\r\n")
			}
		}()
		return client, nil
	})
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func TestGet(t *testing.T) {
	const passive, whole = "227 (192,0,2,1,1,2)", "150 opening\r\n226 done"
	type answers = map[string]string
	for _, c := range []struct {
		path    string
		answers answers
		want    string
	}{
		{"pub/file", answers{"PASV": passive, "RETR": whole}, "data <nil>"},
		{"file", answers{"PASV": "500 no", "EPSV": "229 (|||258|)", "RETR": whole}, "data <nil>"},
		{"pub", answers{"PASV": passive, "RETR": "550 a folder", "LIST": whole}, "data <nil>"},
		{"gone", answers{"PASV": passive, "RETR": "550 no such file", "CWD": "550 no such folder"}, "no such file"},
		{"file", answers{"PASV": passive, "RETR": "150 opening\r\n426 aborted"}, "cut short"},
		{"file", answers{"USER": "331 go on", "PASS": "530 wrong"}, "530"},
		{"a%0D%0ADELE%20b", answers{"PASV": passive, "RETR": whole}, "line break"},
	} {
		body, err := download(t, "ftp://site.example/"+c.path, c.answers)
		if got := fmt.Sprint(body, " ", err); !strings.Contains(got, c.want) {
			t.Errorf("%s, %v: got %s", c.path, c.answers, got)
		}
	}
}
