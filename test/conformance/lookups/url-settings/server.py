"""Answers with the User-Agent on a unix socket, for as long as a command runs."""

import socketserver
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler


class Web(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response_only(302 if self.path == "/moved" else 200)
        self.send_header("Location", "/")
        self.end_headers()
        self.wfile.write(self.headers["User-Agent"].encode())


server = socketserver.UnixStreamServer(sys.argv[1], Web)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.exit(subprocess.call(sys.argv[2:]))
