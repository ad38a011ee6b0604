"""The messages of PostgreSQL's protocol, version 3, and what a server says of its session in between."""

import codecs
import re
import socket
import struct
from typing import NamedTuple

from . import _reports
from ._exceptions import NotSupportedError, OperationalError

CLOSED = (
    "server closed the connection unexpectedly\n\tThis probably means the server terminated abnormally\n\tbefore or while processing the request.\n"
)
IDLE = b"I"

# Python's codec for each of PostgreSQL's encodings.
encodings = {
    "UTF8": "utf_8", "UNICODE": "utf_8", "SQLASCII": "ascii", "KOI8": "koi8_r", "KOI8R": "koi8_r", "KOI8U": "koi8_u", "BIG5": "big5", "GBK": "gbk",
    "GB18030": "gb18030", "JOHAB": "johab", "SJIS": "cp932", "UHC": "cp949", "EUCCN": "euccn", "EUCJP": "euc_jp", "EUCKR": "euc_kr",
    "EUCJIS2004": "euc_jis_2004", "SHIFTJIS2004": "shift_jis_2004",
    **{f"LATIN{number}": f"iso8859_{part}" for number, part in enumerate((1, 2, 3, 4, 9, 10, 13, 14, 15, 16), 1)},
    **{f"ISO8859{part}": f"iso8859_{part}" for part in range(5, 9)},
    **{f"WIN{page}": f"cp{page}" for page in (866, 874, *range(1250, 1259))},
}  # fmt: skip

_MOST_NOTICES, _LARGEST_MESSAGE = 50, 1 << 30


def plain_name(encoding: str) -> str:
    return re.sub(r"[^A-Z0-9]", "", encoding.upper())


class Column(NamedTuple):
    name: str
    type_code: int
    display_size: None = None
    internal_size: int | None = None
    precision: int | None = None
    scale: int | None = None
    null_ok: None = None


class Answer:
    """What the last statement of a query has given."""

    def __init__(self) -> None:
        self.columns: tuple[Column, ...] | None = None
        self.rows: list[list[bytes | None]] = []
        self.status: str | None = None
        self.copied = ""  # TO or FROM, if it has tried to copy through the client


def _columns(body: bytes, codec: str) -> tuple[Column, ...]:
    numeric, found, at = 1700, [], 2
    while at < len(body):
        end = body.index(b"\0", at)
        kind, size, modifier = struct.unpack_from("!Ihi", body, end + 7)
        modifier -= 4 if modifier > 0 else 0
        digits = (modifier >> 16 & 0xFFFF, modifier & 0xFFFF) if kind == numeric else (None, None)
        found.append(Column(body[at:end].decode(codec), kind, None, size if size != -1 else modifier >> 16 if kind == numeric else modifier, *digits))
        at = end + 19
    return tuple(found)


def _row(body: bytes) -> list[bytes | None]:
    cells: list[bytes | None] = []
    at = 2
    while at < len(body):
        size = int.from_bytes(body[at : at + 4], signed=True)
        cells.append(None if size < 0 else body[at + 4 : at + 4 + size])
        at += 4 + max(size, 0)
    return cells


class Session:
    def __init__(self, connected: socket.socket) -> None:
        self.socket = connected
        self.parameters: dict[str, str] = {}
        self.notices: list[str] = []
        self.transaction, self.process, self.is_broken = IDLE, 0, False
        self._received = bytearray()

    @property
    def encoding(self) -> str:
        return plain_name(self.parameters.get("client_encoding", "UTF8"))

    @property
    def codec(self) -> str:
        if self.encoding not in encodings:
            raise OperationalError(f"no Python encoding for PostgreSQL encoding '{self.encoding}'")
        try:
            return codecs.lookup(encodings[self.encoding]).name
        except LookupError:
            raise NotSupportedError(f"wasible's sandbox lacks the encoding {self.encoding}. Set client_encoding to UTF8") from None

    def send(self, kind: bytes, body: bytes) -> None:
        self.socket.sendall(kind + (len(body) + 4).to_bytes(4) + body)

    def _take(self, size: int) -> bytes:
        while len(self._received) < size:
            if not (more := self.socket.recv(1 << 20)):
                raise ConnectionResetError
            self._received += more
        taken = bytes(self._received[:size])
        del self._received[:size]
        return taken

    def fields(self, body: bytes) -> _reports.Fields:
        return _reports.fields_of(body, self.codec)

    def receive(self) -> tuple[bytes, bytes]:
        """Returns the next message that answers something."""
        while True:
            kind, size = struct.unpack("!cI", self._take(5))
            if not 4 <= size <= _LARGEST_MESSAGE:
                raise OperationalError(f'lost synchronization with server: got message type "{kind.decode("latin-1")}", length {size}\n')
            body = self._take(size - 4)
            if kind == b"S":
                name, text, _ = body.decode(errors="replace").split("\0")
                self.parameters[name] = text
            elif kind == b"N":
                self.notices.append(_reports.text_of(self.fields(body), is_error=False))
                del self.notices[:-_MOST_NOTICES]
            elif kind == b"K":
                self.process = int.from_bytes(body[:4])
            elif kind != b"A":  # a notification, which nothing can ask for
                self.transaction = body if kind == b"Z" else self.transaction
                return kind, body

    def query(self, statements: bytes) -> Answer:
        if b"\0" in statements:  # libpq would drop the rest unseen
            raise ValueError("A query cannot contain NUL (0x00) characters.")
        self.is_broken = True  # until the answer has been read to its end
        answer, failure = Answer(), None
        try:
            self.send(b"Q", statements + b"\0")
            while (message := self.receive())[0] != b"Z":
                kind, body = message
                if answer.status is not None and not answer.copied:
                    answer = Answer()
                if kind == b"D":
                    answer.rows.append(_row(body))
                elif kind == b"T":
                    answer.columns = _columns(body, self.codec)
                elif kind == b"C":
                    answer.status = body[:-1].decode()
                elif kind == b"E":
                    failure = _reports.error_of(self.fields(body), statements.decode(self.codec, "replace"))
                elif kind == b"H":
                    answer.copied = "TO"
                elif kind in b"GW":
                    answer.copied = "FROM"
                    self.send(b"f", b"the client has nothing to copy\0")
        except ConnectionError:
            raise failure or OperationalError(CLOSED) from None
        self.is_broken = False
        if failure and not answer.copied:
            raise failure
        return answer

    def close(self) -> None:
        try:
            with self.socket:
                if not self.is_broken:
                    self.send(b"X", b"")
        except ConnectionError:
            pass  # the server has gone first
