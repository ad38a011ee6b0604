//go:build lab

package remote

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wasible/wasible/host/internal/target"
	"github.com/wasible/wasible/sdk/protocol"
)

// The shared suite runs on node1, which prepareLab sets up once. Tests that
// disturb a host use node2, and run alone.
const node1, node2 = "198.18.1.1", "198.18.1.2"

const labSetUp = `set -e
apt-get -qq install -y busybox dropbear-bin opendoas tcsh >/dev/null
for name in app strict; do useradd -m $name; done
useradd -m -s /usr/bin/tcsh other
for name in strict other; do cp -r ~deploy/.ssh /home/$name; chown -R $name /home/$name; done
echo 'root:toor
strict:strict' | chpasswd
printf 'Defaults:strict requiretty\nstrict ALL=(ALL) ALL\nother ALL=(ALL) NOPASSWD: ALL\n' >/etc/sudoers.d/more
printf 'permit nopass deploy\npermit asker\n' >/etc/doas.conf
systemd-run -q /usr/sbin/sshd -D -p 2200 -o PidFile=none -o PasswordAuthentication=no -o KbdInteractiveAuthentication=yes

# A system of BusyBox alone, in which Dropbear serves port 2222.
mkdir -p /bb && cd /bb && mkdir -p bin dev etc proc root tmp && chmod 1777 tmp
cp /bin/busybox /usr/sbin/dropbear bin
cp --parents -L $(ldd bin/busybox bin/dropbear | grep -o '/[^ ]*\.so[^ ]*' | sort -u) . 
chroot . /bin/busybox --install -s /bin
cp -r /root/.ssh root
echo root:x:0:0::/root:/bin/sh >etc/passwd && echo root:x:0: >etc/group
mount --rbind /proc proc && mount --rbind /dev dev
dropbearkey -t ed25519 -f etc/key >/dev/null
chroot . /bin/dropbear -r /etc/key -p 2222
`

var prepareLab = sync.OnceValue(func() error {
	for _, args := range [][]string{{"reset"}, {"sh", "node1", labSetUp}} {
		if output, err := exec.Command(os.Getenv("LAB_TOOL"), args...).CombinedOutput(); err != nil {
			return fmt.Errorf("lab %s: %w: %s", args[0], err, output)
		}
	}
	return nil
})

func labEndpoint(t testing.TB, host, user string) Endpoint {
	must(t, prepareLab())
	dir := filepath.Dir(os.Getenv("LAB_INVENTORY"))
	e := Endpoint{
		Name: host, Host: host, User: user, KeyFile: dir + "/id_ed25519", HostKeyChecking: true,
		SSHArgs: "-F none -o UserKnownHostsFile=" + dir + "/known_hosts",
	}
	if user == "asker" {
		e.Password = "asker"
	}
	return e
}

func init() {
	skippedSites = slices.Collect(maps.Keys(sites)) // make test has had them
	sites["sudo-unprivileged"] = func(t testing.TB) *site { return newSite(t, labEndpoint(t, node1, "deploy"), Become{User: "app"}) }
	sites["sudo-requiretty"] = func(t testing.TB) *site {
		return newSite(t, labEndpoint(t, node1, "strict"), Become{Password: "strict"})
	}
	for name, fallback := range map[string]bool{"dropbear": false, "fallback dropbear": true} {
		sites[name] = func(t testing.TB) *site {
			e := labEndpoint(t, node1, "root")
			e.Port, e.SSHArgs, e.HostKeyChecking, e.NoExecutor = 2222, "-F none -o UserKnownHostsFile=/dev/null", false, fallback
			return newSite(t, e, Become{})
		}
	}
}

func TestLabBecome(t *testing.T) {
	pool := NewPool(Options{Warn: func(message string) { t.Error(message) }})
	defer pool.Close()
	for _, c := range []struct {
		login  string
		become Become
		want   string
	}{
		{"deploy", Become{Method: "sudo"}, "root /root"},
		{"deploy", Become{Method: "sudo", Password: "not needed"}, "root /root"},
		{"deploy", Become{User: "app", Flags: "-i"}, "app /home/app"},
		{"deploy", Become{User: "nobody-at-all"}, "unknown user"},
		{"other", Become{User: "app"}, "app /home/app"},
		{"asker", Become{Password: "asker"}, "root /root"},
		{"asker", Become{Password: "asker", Flags: "-i"}, "root /root"},
		{"asker", Become{Password: "wrong"}, "Incorrect sudo password"},
		{"asker", Become{Method: "sudo"}, "Missing sudo password"},
		{"strict", Become{Method: "sudo"}, "Missing sudo password"},
		{"root", Become{Method: "su", User: "other"}, "other /home/other"},
		{"deploy", Become{Method: "ansible.builtin.su", Password: "toor", Flags: "-"}, "root /root"},
		{"deploy", Become{Method: "su", Password: "wrong"}, "Incorrect su password"},
		{"deploy", Become{Method: "su"}, "Missing su password"},
		{"deploy", Become{Method: "doas", User: "app"}, "app /home/app"},
		{"asker", Become{Method: "doas", Password: "asker"}, "root /root"},
		{"asker", Become{Method: "doas", Password: "wrong"}, "Incorrect doas password"},
		{"asker", Become{Method: "doas"}, "Missing doas password"},
	} {
		s := &site{TB: t, pool: pool, endpoint: labEndpoint(t, node1, c.login), become: c.become}
		for _, s.endpoint.NoExecutor = range []bool{false, true} {
			r, err := s.try(Op{Op: shOp("echo $(id -un) $HOME; cat")})
			if err == nil {
				equal(t, fmt.Sprint(c), outcome(r[0]), "0|"+c.want+"\n|")
			} else if !strings.Contains(err.Error(), c.want) || target.IsUnreachable(err) {
				t.Errorf("%v: %v", c, err)
			}
			if c.become.Password == "wrong" {
				break // each try costs seconds
			}
		}
	}
}

func TestLabPasswords(t *testing.T) {
	for _, port := range []int{22, 2200} { // the second has only keyboard-interactive
		e := labEndpoint(t, node1, "asker")
		e.Port, e.SSHArgs = port, e.SSHArgs+" -o HostKeyAlias="+node1
		s := newSite(t, e, Become{})
		s.endpoint.Password = "wrong"
		_, err := s.try(Op{Op: shOp("true")})
		equal(t, fmt.Sprint(err), target.IsUnreachable(err) && strings.Contains(err.Error(), "incorrect password"), true)
		s.endpoint = e
	}
}

func TestLabKeptExecutorsDoNotShow(t *testing.T) {
	root := newSite(t, labEndpoint(t, node2, "deploy"), Become{Method: "sudo"})
	root.sh("useradd -m brief; groupadd late")
	guest := &site{TB: t, pool: root.pool, endpoint: labEndpoint(t, node2, "deploy"), become: Become{User: "brief"}}
	equal(t, "groups", guest.sh("id -Gn"), "brief\n")
	root.sh("usermod -aG late brief")
	equal(t, "groups", guest.sh("id -Gn"), "brief late\n")
	root.sh("userdel -r brief")

	before := root.executorPID()
	root.sh("touch /etc/unrelated")
	equal(t, "executor", root.executorPID(), before)
	su := &site{TB: t, pool: root.pool, endpoint: labEndpoint(t, node2, "root"), become: Become{Method: "su", SameUser: true}}
	su.sh("echo NOTE=new >>/etc/environment") // Debian's sudo does not read it
	equal(t, "environment", su.sh("echo $NOTE"), "new\n")
	root.sh("echo 'root soft nofile 777' >/etc/security/limits.d/few.conf")
	equal(t, "limit", root.sh("ulimit -n"), "777\n")

	other := &site{TB: t, pool: root.pool, endpoint: labEndpoint(t, node2, "root")}
	other.sh("mv /etc/sudoers.d/deploy /root")
	defer other.sh("mv /root/deploy /etc/sudoers.d")
	_, err := root.try(Op{Op: shOp("true")})
	equal(t, "after losing sudo", fmt.Sprint(err), "Missing sudo password")
}

func TestLabOwnersAreNamedAsTheyAreNow(t *testing.T) {
	s := newSite(t, labEndpoint(t, node2, "root"), Become{})
	s.sh("touch f; chown 4321:4321 f")
	// One task keeps its executor, whatever happens to the accounts.
	target := s.target()
	defer target.Close()
	for _, step := range [][2]string{
		{":", ":"},
		{"groupadd -g 4321 crew; useradd -u 4321 -g crew first", "first:crew"},
		{"usermod -l second first; groupmod -n team crew", "second:team"},
		{"userdel second; groupdel team", ":"},
	} {
		r, err := target.Do(t.Context(), []Op{{Op: shOp(step[0])}, {Op: op{Op: protocol.OpStat, Path: s.path("f")}}})
		must(t, err)
		equal(t, step[0], r[1].Info.Owner+":"+r[1].Info.Group, step[1])
	}
}

func TestLabAnotherUsersDaemonStaysOutOfLaterOutput(t *testing.T) {
	s := newSite(t, labEndpoint(t, node2, "deploy"), Become{})
	s.sh("sudo setsid -f sh -c 'for i in $(seq 60); do echo noise; sleep 0.05; done'")
	equal(t, "output", s.sh("sleep 0.3; echo quiet"), "quiet\n")
}

func TestLabFullAndNoexecDisks(t *testing.T) {
	s := newSite(t, labEndpoint(t, node2, "root"), Become{})
	s.sh("mkdir small; mount -t tmpfs -o size=64k none small; printf old >small/f; head -c 1000000 /dev/zero >small/filler || :")
	defer s.sh("umount small")
	for _, size := range []int{10, 1 << 20, 8 << 20} {
		r := s.fails(protocol.Failed, op{Op: protocol.OpWrite, Path: s.path("small/f"), Data: noise(size)})
		equal(t, r.Error.Message, strings.Contains(r.Error.Message, "disk full") || strings.Contains(r.Error.Message, "No space"), true)
		equal(t, "what is there", s.sh("ls -A small; cat small/f"), "f\nfiller\nold")
	}
	s.sh("mount --bind small /var/tmp; mount -t tmpfs -o noexec none /tmp")
	defer s.ok(shOp("umount /var/tmp /tmp"))
	equal(t, "folder", filepath.Dir(s.ok(op{Op: protocol.OpTemp}).Path), "/root")
}

func TestLabWhereTheExecutorGoes(t *testing.T) {
	root := newSite(t, labEndpoint(t, node2, "root"), Become{})
	root.sh("rm -rf /home/deploy/.wasible-executor")
	for _, step := range [][3]string{
		{"-o size=1m none", "/home/deploy/.wasible-executor", "/var/tmp/wasible-executor-deploy/"},
		{"-o noexec none", "/var/tmp", "/tmp/wasible-executor-deploy/"},
		{"-o size=1m none", "/tmp/wasible-executor-deploy", "/dev/shm/wasible-executor-deploy/"},
		{"-o noexec none", "/dev/shm", "/dev/shm/wasible-executor-deploy: programs may not run there"},
	} {
		root.sh(fmt.Sprintf("mkdir -p %[2]s; mount -t tmpfs %[1]s %[2]s; case %[2]s in *wasible*) chown deploy %[2]s; esac", step[0], step[1]))
		defer root.sh("umount -l " + step[1])
		said := visit(t, labEndpoint(t, node2, "deploy"), Become{})
		equal(t, said, strings.Contains(said, step[2]), true)
	}
}

func TestLabRestarts(t *testing.T) {
	s := &site{TB: t, pool: NewPool(Options{}), endpoint: labEndpoint(t, node2, "root")}
	defer s.pool.Close()
	s.sh("systemctl restart ssh")
	s.pool.Reset(s.endpoint)
	s.sh("touch /run/first-boot; systemd-run -q --on-active=1 --timer-property=AccuracySec=10ms systemctl reboot")
	r, err := s.try(Op{Op: shOp("echo ran >>/root/log; sleep 600")})
	equal(t, "the command was cut off", target.IsUnreachable(err) || err == nil && (r[0].Error != nil || r[0].RC != 0), true)
	eventually(t, "the host has rebooted", func() bool {
		r, err := s.try(Op{Op: op{Op: protocol.OpReconnect, Timeout: 30}}, Op{Op: op{Op: protocol.OpStat, Path: "/run/first-boot"}})
		return err == nil && r[1].Error == nil && !r[1].Info.Exists()
	})
	equal(t, "runs", s.sh("cat /root/log"), "ran\n")
}

func TestLabLostLink(t *testing.T) {
	s := &site{TB: t, pool: NewPool(Options{}), endpoint: labEndpoint(t, node2, "root")}
	defer s.pool.Close()
	s.endpoint.SSHArgs += " -o ServerAliveInterval=1 -o ServerAliveCountMax=2"
	s.endpoint.Timeout = 30 * time.Second
	_, err := s.try(Op{Op: shOp("ip route add blackhole 198.18.0.2; sleep 5; ip route del blackhole 198.18.0.2")})
	equal(t, fmt.Sprint(err), target.IsUnreachable(err) && strings.Contains(err.Error(), "has not answered"), true)
	equal(t, "afterwards", s.sh("echo back"), "back\n")
}
