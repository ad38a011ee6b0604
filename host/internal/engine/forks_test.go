package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wasible/wasible/host/internal/runtest"
)

func TestHostsAtOnce(t *testing.T) {
	const notifying = `handlers: [{name: h, do: h}], tasks: [{debug: {}, changed_when: true, notify: h}]`
	var hosts []string
	for i := range 70 {
		hosts = append(hosts, fmt.Sprint("h", i))
	}
	for _, c := range []struct {
		keywords    string
		forks, want int
	}{
		{`tasks: [do: it]`, 0, 64},
		{`tasks: [do: it]`, 3, 3},
		{`tasks: [{do: it, throttle: 2}]`, 0, 2},
		{`serial: 10, tasks: [do: it]`, 0, 10},
		{`strategy: free, tasks: [do: it]`, 0, 64},
		{`strategy: free, tasks: [{do: it, throttle: 2}]`, 0, 2},

		{`tasks: [bounce: it]`, 0, 5},
		{`tasks: [{bounce: it, throttle: 20}]`, 0, 5},
		{`tasks: [{action: "{{ 'bounce' }} it"}]`, 0, 5},
		{`tasks: [do: systemctl restart web]`, 0, 5},
		{`vars: {verb: restart}, tasks: [do: "systemctl {{ verb }} web"]`, 0, 5},
		{`vars: {verb: status}, tasks: [do: "systemctl {{ verb }} web"]`, 0, 64},
		{`tasks: [{do: "web {{ item }}", loop: [stop, migrate, start]}]`, 0, 5},
		{`strategy: free, vars: {verb: stop}, tasks: [do: "web {{ verb }}"]`, 0, 5},
		{`strategy: free, tasks: [bounce: it]`, 0, 5},
		{notifying, 0, 5},
		{`strategy: free, ` + notifying, 0, 5},
		{`handlers: [{name: h, include_tasks: more.yml}], tasks: [{debug: {}, changed_when: true, notify: h}]`, 0, 5},

		{`tasks: [bounce: it]`, 20, 20},
		{notifying, 20, 20},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := runtest.New(t, map[string]string{"site.yml": runtest.Play(c.keywords), "more.yml": `[do: it]`})
			p.Hosts, p.Options.Forks, p.Fleet.Takes = strings.Join(hosts, ","), c.forks, time.Second
			got := p.Run()
			if got.Err != nil || strings.Count(got.Done, ":")%len(hosts) != 0 || p.Fleet.Peak() != c.want {
				t.Errorf("%s with forks %d: %d hosts at once, want %d (%v)", c.keywords, c.forks, p.Fleet.Peak(), c.want, got.Err)
			}
		})
	}
}
