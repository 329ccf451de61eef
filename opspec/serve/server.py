"""Serves one folder to this machine, and adds the state of the build to each page."""

import html
import json
import mimetypes
import re
import secrets
import sys
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from string import Template
from typing import Any
from urllib.parse import quote, unquote

HOST = "127.0.0.1"
STATE_PATH = "/.opspec/state"

# A web site can point a name of its own at this machine. Its requests then carry that name.
_LOCAL_NAME = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.I)
_BANNER = Template(Path(__file__).with_name("banner.html").read_text(encoding="utf-8"))
_BLANK = '<!doctype html><html lang="en"><meta charset="utf-8"><title>opspec serve</title><h1>Proposals</h1>'


@dataclass(frozen=True)
class State:
    """A page reloads when `version` is no longer its own, as after a build or a restart."""

    names: tuple[str, ...] = ()
    building: bool = True
    failed: bool = False
    messages: str = ""
    version: str = field(default_factory=lambda: secrets.token_hex(8))


class Server(ThreadingTCPServer):
    daemon_threads = True
    # On Windows this would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, folder: Path, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.folder, self.state = folder.resolve(), State()

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_address[1]}/"

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A page that reloads drops its connections.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        # Read before the file: a page that is newer than its version merely reloads once more.
        state, path = self.server.state, unquote(self.path.partition("?")[0])
        if not _LOCAL_NAME.fullmatch(self.headers.get("Host", "")):
            self.send_error(HTTPStatus.FORBIDDEN, "This server answers to localhost only")
        elif path == STATE_PATH:
            self._send(json.dumps({"version": state.version, "building": state.building}), "application/json")
        elif path == "/" and len(state.names) == 1:
            self._redirect(state.names[0])
        elif path[1:] in state.names:
            self._redirect(path[1:])
        elif file := self._file(path):
            kind = mimetypes.guess_type(file)[0] or "text/plain"
            content = file.read_bytes()
            self._send(content + _banner(state).encode() if kind == "text/html" else content, kind)
        elif path == "/" or path[1:].removesuffix("index.html").removesuffix("/") in state.names:
            links = (f'<li><a href="/{quote(name)}/">{html.escape(name)}</a>' for name in state.names)
            self._send(f"{_BLANK}<ul>{''.join(links)}</ul>{_banner(state)}", "text/html")
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    do_HEAD = do_GET

    def _file(self, path: str) -> Path | None:
        """Hidden names are refused: they lead up, or into a build that is under way."""
        parts = (path + ("index.html" if path.endswith("/") else "")).split("/")
        if any(part.startswith(".") for part in parts):
            return None
        try:
            file = self.server.folder.joinpath(*parts).resolve()
            return file if file.is_relative_to(self.server.folder) and file.is_file() else None
        except (OSError, ValueError):
            return None

    def _redirect(self, name: str) -> None:
        self.send_response(HTTPStatus.FOUND)
        self.send_header("Location", f"/{quote(name)}/")
        self.end_headers()

    def _send(self, content: str | bytes, kind: str) -> None:
        body = content.encode() if isinstance(content, str) else content
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind + ("; charset=utf-8" if kind.startswith("text/") else ""))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the build's messages."""


def _banner(state: State) -> str:
    return _BANNER.substitute(
        hidden="" if state.messages else "hidden",
        kind="failed" if state.failed else "warned",
        headline="The build failed. Any page behind this is the last good one."
        if state.failed
        else "The build has messages.",
        messages=html.escape(state.messages.encode(errors="backslashreplace").decode()),
        version=state.version,
        state_path=STATE_PATH,
    )
