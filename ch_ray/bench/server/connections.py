"""HTTP on loopback, which can also go wrong in the ways that a network does."""

import json
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Literal

from ch_ray.bench.server.dialect import Response

Outcome = Response | Literal["hang", "cut", "garbage"]


class Listener(ThreadingTCPServer):
    daemon_threads = allow_reuse_address = True
    # A sweep's runs all connect at once.
    request_queue_size = 1024

    def __init__(self, port: int, answer: Callable[[str, str, bytes], Outcome]) -> None:
        """`answer` is given a request's path, key and body."""
        super().__init__(("127.0.0.1", port), _Handler)
        self.answer = answer
        self._open: set[socket.socket] = set()

    def process_request(self, request: Any, client_address: object) -> None:  # noqa: ANN401
        self._open.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:  # noqa: ANN401
        self._open.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: object) -> None:  # noqa: ANN401
        # Tests kill their clients on purpose.
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)

    def stop(self) -> None:
        """Also ends hangs, and the idle connections on which a client could go on asking."""
        self.shutdown()
        self.server_close()
        for connection in self._open.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    server: Listener
    protocol_version = "HTTP/1.1"
    # Otherwise each body waits 40 ms behind its headers.
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(length)
        bearer = self.headers.get("Authorization", "").removeprefix("Bearer ")
        key = self.headers.get("x-goog-api-key") or self.headers.get("x-api-key") or bearer
        match self.server.answer(self.path, key, sent):
            case Response(status, bytes(text), headers):
                self._send(status, text, headers)
            case Response(status, body, headers):
                self._send(status, json.dumps(body).encode(), {"Content-Type": "application/json", **headers})
            case "garbage":
                self._send(200, b"<html>Sign in to this network</html>", {"Content-Type": "text/html"})
            case "cut":
                self._send(200, b'{"model": ', {"Content-Type": "application/json", "Content-Length": "999"})
                self.close_connection = True
            case "hang":
                self.rfile.read(1)
                self.close_connection = True

    def do_GET(self) -> None:
        self.do_POST()

    def _send(self, status: int, body: bytes, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """A line for every request would bury a test's own output."""
