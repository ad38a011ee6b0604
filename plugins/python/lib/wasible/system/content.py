"""The bytes of an open file. A small one is held whole, and goes to the machine in one operation."""

import errno
import os
from typing import Any

from wasible import host
from wasible.host import Op
from wasible.system import errors, machine
from wasible.wire import as_bytes

Info = dict[str, Any]

PIECE = 8 << 20  # even as JSON's escapes, this fits in a message
LARGEST = 4 * PIECE  # to be held whole
_FIRST = 1 << 20
# A write operation puts a new file in place of the old, which the kernel, or a daemon that has it open, would not see.
_IN_PLACE = ("/proc/", "/sys/", "/dev/", "/var/log/")

opened: dict[str, "Content"] = {}  # real files that are open for writing


class Content:
    def __init__(self, path: str, info: Info, data: bytes | None = None) -> None:
        self.path, self.info = path, info
        self.data = None if data is None else bytearray(data)  # all of it, or None
        self.is_real = True  # else it is a temporary file, a package's, or one that has been removed
        self.is_dirty = self.is_stale = self.is_locked = False
        self.is_lost = False  # a command has renamed, replaced or removed it, and there is no telling which
        self.users = 0
        self._appended_at: int | None = None  # set while all that is unwritten has been appended
        self._window = (0, b"")  # of one that is not held whole
        self._unsent = bytearray()
        self._unsent_at: int | None = None  # None is the end

    def _is_special(self) -> bool:
        return self.info.get("type") != "file" or self.path.startswith(_IN_PLACE[:3])

    def is_replaceable(self) -> bool:
        if not self.is_real or host.on_controller and not self._is_special():
            return True
        is_shared = self.is_locked or self.info.get("links", 1) > 1 or self.path.startswith(_IN_PLACE)
        return not (is_shared or self._is_special()) and machine.identity()["uid"] in (0, self.info.get("uid", 0))

    def fetch(self, offset: int, limit: int = _FIRST, shown: object = None) -> None:
        self.sync()
        result = machine.do("read", shown or self.path, path=self.path, offset=offset, limit=limit)
        data, self.info = as_bytes(result.get("data")), result.get("info", {})
        if offset == 0 and len(data) < limit:
            self.data = bytearray(data)
        else:
            self._window = offset, data

    def _refresh(self) -> None:
        """Sees what a command has written. If that has removed or replaced the file, a descriptor still has the old one."""
        machine.start_commands()
        if self.is_stale:
            self.is_stale, self._window = False, (0, b"")
            now = machine.do("stat", self.path, path=self.path, follow=True).get("info", {})
            # On the controller, it is another instance of the plugin that replaces a file, by writing to it.
            if now.get("inode") == self.info.get("inode") or host.on_controller and "type" in now:
                self.data, self.info = None, now
            elif self.data is not None or not self._is_special():
                self.is_lost = True
                self.detach()

    def _require_reachable(self) -> None:
        if self.is_lost:
            raise host.Unsupported(f"Using {self.path} through a descriptor after a command has renamed, replaced or removed it", "Open it again")

    def _hold(self) -> bytearray | None:
        self._refresh()
        self._require_reachable()
        most = LARGEST if host.on_controller else PIECE
        if self.data is None and not self._unsent and self.is_replaceable() and self.info.get("readable") and self.info.get("size", 0) < most:
            self.fetch(0, most)
        return self.data if self.is_replaceable() else None

    def size(self) -> int:
        self._refresh()
        if self.data is not None:
            return len(self.data)
        if self.is_lost:
            return int(self.info.get("size", 0))
        self.sync()
        self.info = machine.do("stat", self.path, path=self.path, follow=True).get("info", {})
        if self.info.get("type") == "block":
            return int(machine.tool("blockdev", "--getsize64", self.path, shown=self.path, query=True))
        return int(self.info.get("size", 0))

    def read(self, offset: int, size: int) -> bytes:
        self._refresh()
        if self.data is None and not 0 <= offset - self._window[0] < len(self._window[1]):
            self._require_reachable()
            self.fetch(offset, min(size, PIECE) if self.info.get("type") != "file" else PIECE if offset else _FIRST)
        start, data = self._window if self.data is None else (0, self.data)
        return bytes(data[offset - start : offset - start + size])

    def write(self, offset: int | None, chunk: bytes) -> None:
        """An offset of None is the end."""
        if (data := self._hold()) is not None:
            if offset is not None or not self.is_dirty:
                self._appended_at = len(data) if offset is None else None
            offset = len(data) if offset is None else offset
            if self._has_room(offset + len(chunk)):
                data.extend(bytes(max(0, offset - len(data))))
                data[offset : offset + len(chunk)] = chunk
                self.is_dirty = True
                return
        follows = self._unsent_at if self._unsent_at is None else self._unsent_at + len(self._unsent)
        if self.is_dirty or offset != follows:
            self.sync()
        if not self._unsent:
            self._unsent_at = offset
        self.data, self._window = None, (0, b"")
        self._unsent += chunk
        if len(self._unsent) >= PIECE or self._is_special():
            self.sync()

    def _has_room(self, size: int) -> bool:
        if size > (0 if "is_pretended" in self.info else LARGEST) and not self.is_real and not host.on_controller:
            from wasible.system import scratch

            scratch.make_real(self.path)
            self.is_stale = False
        return size <= LARGEST or not self.is_real

    def truncate(self, size: int) -> None:
        if self._is_special():
            return
        self._refresh()
        self._require_reachable()
        self._appended_at = None
        if size == 0 and self.is_replaceable():
            self.data, self._unsent, self.is_stale = bytearray(), bytearray(), False
        if (data := self._hold()) is not None and self._has_room(size):
            data[size:] = bytes(max(0, size - len(data)))
            self.is_dirty = True
            return
        self.sync()
        self.data, self._window = None, (0, b"")
        machine.tool("dd", "if=/dev/null", f"of={self.path}", "bs=1", f"seek={size}", shown=self.path)

    def put(self, path: str, shown: object, **fields: object) -> Info:
        """Makes a file of what is held."""
        data = memoryview(self.data or b"")
        if len(data) > LARGEST:
            raise host.Unsupported(f"Writing more than {LARGEST >> 20} MiB to {path} on the controller", "Have a module write it")
        op: Op = {"op": "write", "path": path, "data": data, **fields}
        info: Info = machine.checked(machine.send(op)[0], shown).get("info", {})
        return info

    def sync(self) -> None:
        if self.is_real and self.is_dirty:
            self.is_dirty = False
            if self._appended_at is None:
                self.info = self.put(self.path, self.path, follow=True, in_place=True)
            else:
                self._append(self._appended_at)
        unsent, at, self._unsent = self._unsent, self._unsent_at, bytearray()
        for start in range(0, len(unsent), PIECE):
            self._patch(None if at is None else at + start, unsent[start : start + PIECE])

    def _append(self, start: int) -> None:
        """Keeps what others have appended meanwhile."""
        from hashlib import sha1

        data = self.data or bytearray()
        old, added = bytes(data[:start]), data[start:]
        while True:
            self.data = bytearray(old) + added
            try:
                self.info = self.put(self.path, self.path, follow=True, in_place=True, if_digest=sha1(old).hexdigest())
                return
            except FileExistsError:
                old = as_bytes(machine.do("read", self.path, path=self.path).get("data"))

    def _patch(self, offset: int | None, piece: bytearray) -> None:
        if self.path.startswith(("/proc/", "/sys/")):  # nothing can be staged there, so this writes in place
            machine.do("write", self.path, path=self.path, data=piece, follow=True, in_place=True)
        elif offset is None or self.info.get("type") in ("fifo", "char"):
            machine.tool("sh", "-c", 'cat >>"$0"', self.path, shown=self.path, data=piece)
        else:
            block = min(offset & -offset or _FIRST, _FIRST)
            machine.tool("dd", f"of={self.path}", f"bs={block}", f"seek={offset // block}", "conv=notrunc", shown=self.path, data=piece)

    def detach(self) -> None:
        """Lets it live on without a name."""
        if opened.get(self.path) is self:
            del opened[self.path]
        self.is_real = self.is_stale = False

    def release(self) -> None:
        self.users -= 1
        try:
            self.sync()
        finally:
            if not self.users and opened.get(self.path) is self:
                del opened[self.path]


def open_at(path: str) -> Content | None:
    """Returns the open file that still has this name."""
    if content := opened.get(path):
        content._refresh()
    return opened.get(path)


def sync(path: str = "") -> None:
    """Writes out the open files that an operation on a path may meet, or all."""
    name = os.path.basename(path)
    for content in list(opened.values()):
        if content.path.startswith(path) or content.path.endswith(name):
            content.sync()


def expect_changes(path: str = "") -> None:
    for content in opened.values():
        content.is_stale = content.is_stale or content.path.startswith(path)


def removing(path: str) -> None:
    if content := open_at(path):
        if content.data is None and content.info.get("size", 0) < PIECE and content.info.get("readable"):
            content.fetch(0, PIECE)
        content.data = content.data or bytearray()
        content.detach()


def moved(old: str, new: str) -> None:
    for path in [path for path in opened if path == old or path.startswith(f"{old}/")]:
        content = opened.pop(path)
        content.path = new + path[len(old) :]
        opened[content.path] = content


def require_file(info: Info, shown: object) -> None:
    if info.get("type") == "directory":
        raise errors.error(errno.EISDIR, shown)
