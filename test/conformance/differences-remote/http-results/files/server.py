"""HTTP on port 8431, TLS with one old cipher on 8432, and FTP on 8433."""

import gzip
import re
import socket
import socketserver
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

Reply = tuple[int, list[tuple[str, str]], bytes]
JSON = ("Content-Type", "application/json")
COOKIES = [
    "b=1; Path=/", "deep=2; Path=/echo", "a=3; Path=/", "away=4; Path=/other", "foreign=5; Domain=example.org",
    "safe=6; Secure", "old=7; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "late=8; Expires=Fri, 01 Jan 2100 00:00:00 GMT",
]
PAGES: dict[str, Reply] = {
    "/cookies": (302, [("Location", "/echo")] + [("Set-Cookie", cookie) for cookie in COOKIES], b""),
    "/to-missing": (302, [("Location", "/missing")], b""),
    "/to-space": (302, [("Location", "/echo/a%2Fb c?d=e f")], b""),
    "/missing": (404, [("X-Note", "one"), ("X-Note", "two")], b"no such thing"),
    "/conflict": (409, [JSON], b'{"why": "taken"}'),
    "/japanese": (200, [("Content-Type", "text/plain; Charset=Shift_JIS")], "日本".encode("shift_jis")),
    "/zipped": (200, [JSON, ("Content-Encoding", "GZIP")], gzip.compress(b'{"a": 1}', mtime=0)),
    "/inline/a%20b.txt": (200, [("Content-Disposition", 'inline; filename="named.txt"')], b"text"),
    "/plain/a%20b.txt": (200, [], b"text"),
}


class Web(BaseHTTPRequestHandler):
    def page(self) -> Reply:
        if "If-Modified-Since" in self.headers:
            return 304, [], b""
        if self.path == "/private.deb":
            if self.headers["Authorization"] != "Basic YW5uOnNlc2FtZQ==":
                return 401, [("WWW-Authenticate", 'Basic realm="lab"')], b""
            return 200, [], Path("private.deb").read_bytes()
        if self.command == "POST":
            body = self.rfile.read(int(self.headers["Content-Length"]))
            return 200, [], re.sub(rb"(?m)^--[^\r]+", b"--", body)
        names = ["Cookie", "Authorization", "Accept-Encoding", "Cache-Control"]
        return PAGES.get(self.path, (200, [], f"{self.path} {[self.headers[name] for name in names]}".encode()))

    def do_GET(self) -> None:
        status, headers, body = self.page()
        self.send_response_only(status)
        for header in [*headers, ("Content-Length", str(len(body)))]:
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_POST = do_HEAD = do_GET


class Files(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        self.wfile.write(b"220-Hello\r\n220 there\r\n")
        said = {}
        listener = socket.create_server(("127.0.0.1", 0))
        port = listener.getsockname()[1]
        answers = {"USER": "331 go on", "PWD": '257 "/"', "PASV": f"227 (10,0,0,1,{port >> 8},{port & 255})"}
        for line in self.rfile:
            command, _, argument = line.decode().strip().partition(" ")
            said[command] = argument
            if (command, argument) == ("RETR", "file.txt"):
                text = f"{said['USER']} {said['PASS']} {said['CWD']}".encode()
                self.wfile.write(b"150 opening (%d bytes)\r\n" % len(text))
                with listener.accept()[0] as data:
                    data.sendall(text)
                self.wfile.write(b"226 done\r\n")
            else:
                answer = "550 no such file" if argument == "missing" else answers.get(command, "200 fine")
                self.wfile.write(answer.encode() + b"\r\n")


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("server.crt", "server.key")
context.maximum_version = ssl.TLSVersion.TLSv1_2
context.set_ciphers("ECDHE-RSA-AES256-SHA384")
old = ThreadingHTTPServer(("127.0.0.1", 8432), Web)
old.socket = context.wrap_socket(old.socket, server_side=True)
socketserver.ThreadingTCPServer.allow_reuse_address = True
for server in old, socketserver.ThreadingTCPServer(("127.0.0.1", 8433), Files), ThreadingHTTPServer(("127.0.0.1", 8431), Web):
    threading.Thread(target=server.serve_forever).start()
