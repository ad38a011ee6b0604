package facts

import (
	"strings"
	"testing"

	"github.com/wasible/wasible/plugins/internal/fakemac"
	"github.com/wasible/wasible/sdk/value"
)

func TestChooseCollectors(t *testing.T) {
	for subset, want := range map[string]string{
		"!all,!min":              "",
		"!all,!min,user":         "user",
		"!all,!min,default_ipv4": "platform distribution network",
		"!min,!hardware,mounts":  "platform hardware",
		"!all,!min,pkg_mgr":      "distribution pkg_mgr",
	} {
		chosen, err := chooseCollectors(strings.Split(subset, ","))
		var names []string
		for _, c := range chosen {
			names = append(names, c.name)
		}
		if got := strings.Join(names, " "); err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", subset, got, err, want)
		}
	}
}

func TestProcessors(t *testing.T) {
	thread := func(socket, core string) string {
		return "processor\t: 0\nphysical id\t: " + socket + "\nsiblings\t: 4\ncore id\t: " + core + "\ncpu cores\t: 2\n\n"
	}
	for cpuinfo, want := range map[string]string{
		strings.Repeat(thread("0", "0")+thread("0", "1")+thread("1", "0")+thread("1", "1"), 2): "[2, 2, 2, 8]",
		strings.Repeat("processor\t: 0\nBogoMIPS\t: 50.00\n\n", 4):                             "[4, 1, 1, 4]",
	} {
		facts := value.NewDict()
		processors(facts, cpuinfo, "")
		got := value.NewList(facts.At("processor_count"), facts.At("processor_cores"), facts.At("processor_threads_per_core"), facts.At("processor_vcpus"))
		if value.Repr(got) != want {
			t.Errorf("sockets, cores, threads and vcpus are %s, want %s", value.Repr(got), want)
		}
	}
}

func TestClock(t *testing.T) {
	// Sunday 2023-01-01 00:30 in Paris, from a date that has no %N.
	clock := describeClock("1672529400 +0100 CET %N", "CET-1CEST,M3.5.0,M10.5.0/3")
	for key, want := range map[string]string{"date": "2023-01-01", "iso8601": "2022-12-31T23:30:00Z", "weeknumber": "00",
		"weekday_number": "0", "tz_dst": "CEST", "iso8601_basic": "20230101T003000000000"} {
		if got := clock.At(key); got != want {
			t.Errorf("%s is %v, want %s", key, got, want)
		}
	}
}

func TestParseINI(t *testing.T) {
	for text, want := range map[string]string{
		"[DEFAULT]\nroot=/srv\n[A]\r\nKey : %(root)s/x 5%%\r\n  more\r\n; note\r\n": `{'A': {'key': '/srv/x 5%\nmore', 'root': '/srv'}}`,
		"key=1": "", "[a]\nno value": "", "[a]\nk=1\nk=2": "", "[a]\nk=%(k)s": "", "": "{}",
	} {
		got := ""
		if sections, ok := parseINI(text); ok {
			got = value.Repr(sections)
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	const shown = `3: br0@x: <BROADCAST,UP> mtu 1500
    inet 10.9.0.2/24 scope global secondary br0
    inet 10.9.0.1/24 brd 10.9.0.255 scope global br0
       valid_lft forever preferred_lft forever
    inet 10.6.0.1 peer 10.6.0.2/32 scope global br0:1
`
	n, nic := networkFacts{interfaces: value.NewDict()}, value.NewDict()
	n.addAddresses(splitLinks(shown)[0], nic)
	for _, c := range []struct {
		got  value.Value
		want string
	}{
		{value.Strings(n.allV4), "['10.9.0.1', '10.6.0.1', '10.9.0.2']"},
		{nic.At("ipv4"), "{'address': '10.9.0.1', 'broadcast': '10.9.0.255', 'netmask': '255.255.255.0', 'network': '10.9.0.0', 'prefix': '24'}"},
		{n.interfaces, "{'br0:1': {'ipv4': {'address': '10.6.0.1', 'broadcast': '', 'netmask': '255.255.255.255', 'network': '10.6.0.1', 'prefix': '32'}}}"},
	} {
		if value.Repr(c.got) != c.want {
			t.Errorf("got %s, want %s", value.Repr(c.got), c.want)
		}
	}
}

func TestOnlyAPlainCPythonIsKnownByItsVersion(t *testing.T) {
	modules := []string{"/usr/lib/python3.11/lib-dynload/_ssl.cpython-311-x86_64-linux-gnu.so"}
	if lines, known := systemPythonReport("Python 3.11.2", modules); !known || lines != [4]string{"3 11 2 final 0", "/usr/bin/python3", "cpython", "ssl"} {
		t.Errorf("got %q, %v", lines, known)
	}
	for _, version := range []string{"", "Python 3.1.2", "Python 3.12.1", "Python 3.11.0rc1", "Python 3.11.2+", "Python 3.11.11 (7.3.19)\n[PyPy 7.3.19]"} {
		if lines, known := systemPythonReport(version, modules); known {
			t.Errorf("%q gives %q", version, lines)
		}
	}
}

func TestSystemdIsDescribedOnlyWhereItRuns(t *testing.T) {
	host := fakemac.New()
	host.Files["/usr/bin/systemctl"] = ""
	host.Commands["systemctl --version"] = "systemd 252 (252.39-1)\n+PAM -IDN default-hierarchy=unified\n"
	if got := gather(t, host).At("ansible_systemd"); got != nil {
		t.Errorf("where it is only installed, got %s", value.Repr(got))
	}
	host.Files["/run/systemd/system"] = ""
	if got := value.Repr(gather(t, host).At("ansible_systemd")); got != "{'features': '+PAM -IDN default-hierarchy=unified', 'version': 252}" {
		t.Errorf("got %s", got)
	}
}
