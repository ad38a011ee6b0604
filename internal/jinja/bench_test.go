package jinja

import (
	"strconv"
	"testing"

	"github.com/wasible/wasible/sdk/value"
)

const hostsFile = `{% for host in hosts if host.up %}
{{ host.address | default('127.0.0.1') }} {{ host.name }}.{{ s | lower }} {{ host.name.split('-')[0] }}{{ ',' if not loop.last }}
{% endfor %}
`

func benchmarkScope(b *testing.B) dictScope {
	scope, hosts := variables(b), value.NewList()
	for i := range 1000 {
		n := strconv.Itoa(i)
		hosts.Items = append(hosts.Items, value.NewDict("name", "node-"+n, "address", "10.0.0."+n, "up", i%10 > 0))
	}
	scope.Set("hosts", hosts)
	return scope
}

func BenchmarkTemplate(b *testing.B) {
	env, scope := &Environment{}, benchmarkScope(b)
	for _, c := range [][2]string{
		{"variable", "{{ s }}"},
		{"path", "{{ s }}/etc/{{ d.c.x | default('none') }}.conf"},
		{"list of 1000", "{{ hosts }}"},
		{"filters over 1000", "{{ hosts | selectattr('up') | map(attribute='name') | map('upper') | join(',') }}"},
		{"loop over 1000", hostsFile},
	} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				if _, err := env.Template(c[1], scope); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCondition(b *testing.B) {
	env, scope := &Environment{}, benchmarkScope(b)
	for b.Loop() {
		if _, err := env.Condition("x is not defined and s in ['Debian', 'Ubuntu'] or i > 2", scope); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := new(Environment).Check(hostsFile, FileOptions{}); err != nil {
			b.Fatal(err)
		}
	}
}
