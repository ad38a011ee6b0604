package interpreter

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/python/packages"
	"github.com/wasible/wasible/host/internal/sandbox/guest"
)

func TestAGuestWithNoTaskHasTheLimitsOfOneWithATask(t *testing.T) {
	if want := (guest.Limits{Memory: 512 << 20, Time: 30 * time.Second, Output: 64 << 20}); preparing != want {
		t.Errorf("got %+v, want %+v", preparing, want)
	}
}

func TestQueriesWhileLoadingAreBounded(t *testing.T) {
	asked := transcript{}
	for i := range 20_000 {
		asked[strconv.Itoa(i)] = ""
	}
	l := &library{plugin: &Plugin{View: &packages.View{Search: packages.SearchIn(t.TempDir())}}, asked: &asked}
	if _, err := l.answer([]byte("source first"), nil); err != nil {
		t.Fatal(err)
	}
	if _, err := l.answer([]byte("source second"), nil); err == nil {
		t.Error("it may ask without end")
	}
}

func TestYAMLIsBounded(t *testing.T) {
	aliases := "- &a0 x\n"
	for i := range 20 {
		aliases += fmt.Sprintf("- &a%d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for want, text := range map[string]string{"larger than 16 MiB": "#" + strings.Repeat("a", 16<<20), "more than 1048576 values": aliases} {
		if answer, err := (&library{}).answer([]byte("yaml "+text), nil); err != nil || !strings.HasSuffix(string(answer), want) {
			t.Errorf("got %.60q (%v), want %q", answer, err, want)
		}
	}
}
