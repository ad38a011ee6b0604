#!/usr/bin/python3
# WANT_JSON
"""Checks what Python on Linux does. It passes outside the sandbox too: python3 probe.py ARGS_FILE."""

import errno, fcntl, glob, grp, hashlib, json, os, pathlib, platform, pwd, shutil, signal, stat, subprocess, sys, tempfile, time


def fails(number, function, *args, **options):
    try:
        function(*args, **options)
    except OSError as error:
        assert error.errno == number, error
        return error
    raise AssertionError("it has not failed")


def same(got, want):
    assert got == want, f"{got!r} is not {want!r}"


def sh(line):
    return subprocess.check_output(line, shell=True, text=True)


def opening():
    same(str(fails(2, open, "none")), "[Errno 2] No such file or directory: 'none'")
    same(type(fails(errno.ENOENT, open, "none/file", "w")), FileNotFoundError)
    same(type(fails(errno.EISDIR, open, ".")), IsADirectoryError)
    fails(errno.EISDIR, open, ".", "w")
    with open("a", "x") as file:
        same(os.path.getsize("a"), 0)
        file.write("one\n")
        file.flush()
        same(sh("cat a; echo two >>a"), "one\n")
    fails(errno.EEXIST, open, "a", "x")
    with open("a", "a+") as file:
        file.write("three\n")
        file.seek(0)
        same(file.read(), "one\ntwo\nthree\n")
    with open("a", "r+b") as file:
        file.seek(4)
        file.write(b"2")
        file.truncate(6)
    same(sh("cat a"), "one\n2w")
    with open("log", "a") as one, open(f"../{os.path.basename(os.getcwd())}/log", "a") as other:
        one.write("1")
        other.write("2")
    same(sh("cat log"), "21")
    open("a", "w").write("collected")
    same(sh("cat a"), "collected")
    with open("a", "w"):
        same(sh("cat a"), "")
    os.link("a", "hard")
    os.symlink("a", "soft")
    pathlib.Path("soft").write_text("shared")
    same(sh("cat hard; readlink soft"), "shareda\n")
    fails(errno.ELOOP, os.open, "soft", os.O_RDONLY | os.O_NOFOLLOW)
    with open(b"caf\xe9", "wb") as file:
        file.write(b"\xff\0")
    same(open(b"caf\xe9", "rb").read(), b"\xff\0")
    assert b"caf\xe9" in os.listdir(b".")
    with open("gone", "w+") as file:
        os.unlink("gone")
        file.write("x")
    assert not os.path.exists("gone")
    open(os.devnull, "w").write("x")
    same(len(open("/dev/urandom", "rb").read(9)), 9)
    assert "Pid:" in open("/proc/self/status").read()


def folders():
    os.makedirs("d/e", 0o700)
    same(sh("stat -c %a d/e"), "700\n")
    fails(errno.EEXIST, os.mkdir, "d")
    fails(errno.ENOTEMPTY, os.rmdir, "d")
    fails(errno.EISDIR, os.unlink, "d/e")
    fails(errno.ENOENT, os.unlink, "d/none")
    pathlib.Path("d/e/f").touch()
    fails(errno.ENOTDIR, os.rmdir, "d/e/f")
    fails(errno.ENOTDIR, os.listdir, "d/e/f")
    fails(errno.EEXIST, os.symlink, "x", "d/e/f")
    fails(errno.ENOENT, os.rename, "none", "other")
    os.symlink("e", "d/l")
    same(os.path.realpath("d/l/f"), os.getcwd() + "/d/e/f")
    same(sorted(glob.glob("d/*/f")), ["d/e/f", "d/l/f"])
    os.chmod("d/e/f", 0o640)
    os.utime("d/e/f", (5, 1000.5))
    shutil.copytree("d", "c", symlinks=True)
    same(sh("stat -c '%a %Y' c/e/f; readlink c/l"), "640 1000\ne\n")
    shutil.move("c", "m")
    shutil.rmtree("d")
    same((os.path.exists("d"), os.path.isfile("m/l/f")), (False, True))
    old = os.umask(0o077)
    open("private", "w").close()
    same(sh("umask; stat -c %a private"), "0077\n600\n")
    os.umask(old)
    os.mkfifo("fifo")
    assert stat.S_ISFIFO(os.stat("fifo").st_mode)
    same(os.statvfs(".").f_blocks, int(sh("stat -f -c %b .")))


def temporary():
    with tempfile.NamedTemporaryFile("w+") as file:
        file.write("in")
        file.flush()
        same(sh(f"cat {file.name}; stat -c %a {file.name}; printf out >{file.name}"), "in600\n")
        file.seek(0)
        same(file.read(), "out")
    same(sh(f"test -e {file.name} || echo gone"), "gone\n")
    with tempfile.TemporaryDirectory() as folder:
        os.mkdir(f"{folder}/sub")
        pathlib.Path(folder, "sub/f").write_text("deep")
        same(os.listdir(folder), ["sub"])
        same(sh(f"cat {folder}/sub/f"), "deep")
    with tempfile.TemporaryFile() as file:
        subprocess.run(["echo", "to a file"], stdout=file)
        file.seek(0)
        same(file.read(), b"to a file\n")
    fd, name = tempfile.mkstemp(dir=".")
    os.write(fd, b"moved")
    os.close(fd)
    os.chmod(name, 0o604)
    os.replace(name, "final")
    same(sh("cat final; stat -c %a final"), "moved604\n")
    fails(errno.ENOENT, tempfile.mkstemp, dir="none")


def large():
    block = b"0123456789abcdef" * 65536
    with open("big", "wb") as file:
        for _ in range(34):
            file.write(block)
    with open("big", "r+b") as file:
        file.seek(len(block) + 1)
        file.write(b"XY")
        file.truncate(3 << 30)
    same(sh("stat -c %s big; head -c 1048580 big | tail -c 4"), f"{3 << 30}\n0XY3")
    with open("big", "ab") as file:
        file.truncate(34 << 20)
        file.write(b"end")
    shutil.copyfile("big", "copy")
    with open("copy", "rb") as file:
        file.seek(-5, os.SEEK_END)
        same(file.read(), b"efend")


def commands():
    same(fails(errno.ENOENT, subprocess.Popen, ["no-such-program"]).filename, "no-such-program")
    fails(errno.ENOENT, subprocess.run, ["no-such-program"], env={})
    same(fails(errno.ENOENT, subprocess.run, ["true"], cwd="/no/such").filename, "/no/such")
    done = subprocess.run("cat; echo e >&2; pwd; exit 3", shell=True, input=b"\xff", capture_output=True, cwd="/")
    same((done.returncode, done.stdout, done.stderr), (3, b"\xff/\n", b"e\n"))
    same(subprocess.getoutput("echo 1; echo 2 >&2; echo 3"), "1\n2\n3")
    same(subprocess.check_output(["env"], env={"a-b": "1"}), b"a-b=1\n")
    os.environ["ADDED"] = "yes"
    del os.environ["HOME"]
    same(sh("echo $ADDED ${HOME-none}"), "yes none\n")
    first = subprocess.Popen(["echo", "piped"], stdout=subprocess.PIPE)
    same(subprocess.Popen(["tr", "a-z", "A-Z"], stdin=first.stdout, stdout=subprocess.PIPE).communicate(), (b"PIPED\n", None))
    first = subprocess.Popen("head -c 99000000 /dev/zero; echo said $OWN >&2; exit 3", shell=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    second = subprocess.Popen("wc -c; echo $OWN >&2", shell=True, stdin=first.stdout, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env={**os.environ, "OWN": "x"})
    same((second.communicate(), second.returncode, first.wait(), first.stderr.read()), ((b"99000000\n", b"x\n"), 0, 3, b"said\n"))
    same((os.system("exit 2"), os.popen("echo p").read(), subprocess.call("kill -9 $$", shell=True)), (512, "p\n", -9))
    try:
        subprocess.run(["sleep", "9"], timeout=0.05)
        raise AssertionError("no timeout")
    except subprocess.TimeoutExpired:
        pass
    fails(errno.ESRCH, os.kill, 4194000, 0)


def surroundings():
    same((sys.platform, platform.system(), os.uname().machine, platform.node()), ("linux", *sh("uname -s; uname -m; uname -n").split()))
    same([pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name], sh("id -un; id -gn").split())
    os.environ["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3"
    time.tzset()
    same((time.strftime("%H %Z %z", time.localtime(1720000000)), time.tzname, time.timezone), ("11 CEST +0200", ("CET", "CEST"), -3600))
    signal.signal(signal.SIGALRM, lambda *_: os.stat("/no/such"))
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    fails(errno.ENOENT, time.sleep, 9)
    same(hashlib.pbkdf2_hmac("sha1", b"password", b"salt", 2).hex(), "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957")  # RFC 6070
    with open("lock", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write("held")
        file.flush()
        same(subprocess.call(["flock", "-n", "lock", "true"]), 1)
        fails(errno.EAGAIN, fcntl.flock, open("lock"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    same(subprocess.call(["flock", "-n", "lock", "true"]), 0)


if __name__ == "__main__":
    args = json.load(open(sys.argv[1]))
    os.chdir(args["dir"])
    globals()[args["check"]]()
    left_open = open("left-open", "w")
    left_open.write(args["check"])
    print(json.dumps({"msg": "passed " + args["check"]}))
