package system

import "testing"

func TestSysctlFile(t *testing.T) {
	set, unset := kernelSetting{"a.b", "1", true}, kernelSetting{name: "a.b"}
	for _, test := range []struct {
		setting      kernelSetting
		before, want string
	}{
		{set, "", "a.b=1\n"},
		{set, "  a.b = 1\r\nc = 2", "  a.b = 1\r\nc = 2"},
		{set, "# a.b=1\n\nc = 2", "# a.b=1\n\nc=2\na.b=1\n"},
		{set, "a.b=1\nc=2\na.b=0\n", "a.b=1\nc=2\n"},
		{unset, "c = 2", "c = 2"},
		{unset, "a.b=1\nc=2\na.b=0\n", "c=2\n"},
	} {
		if got := test.setting.edit(test.before); got != test.want {
			t.Errorf("%+v on %q: got %q", test.setting, test.before, got)
		}
	}
}

func TestFstab(t *testing.T) {
	disk := fstabEntry{"/dev/a", "/my disk", "ext4", "ro", "0", "2"}
	swap := fstabEntry{"/swap2", "none", "swap", "sw", "0", "0"}
	for _, test := range []struct {
		entry                  fstabEntry
		before, added, removed string
	}{
		{disk, "/dev/a\t/my\\040disk  ext4 ro 0 2 # why\r\n", "/dev/a\t/my\\040disk  ext4 ro 0 2 # why\r\n", ""},
		{disk, "#/dev/a /my\\040disk ext4 ro 0 2", "#/dev/a /my\\040disk ext4 ro 0 2\n/dev/a /my\\040disk ext4 ro 0 2\n", "#/dev/a /my\\040disk ext4 ro 0 2"},
		{swap, "/swap1 none swap sw 0 0\n", "/swap1 none swap sw 0 0\n/swap2 none swap sw 0 0\n", "/swap1 none swap sw 0 0\n"},
	} {
		if added, removed := test.entry.addTo(test.before), test.entry.removeFrom(test.before); added != test.added || removed != test.removed {
			t.Errorf("%q: got %q and %q", test.before, added, removed)
		}
	}
}
