"""Show proposals in a browser, and rebuild them whenever a file is saved.

With no name, the project's own proposals. A failure shows in the page. Only this machine can connect.
"""

import argparse
import io
import signal
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from opspec import console
from opspec.project import Project
from opspec.serve.rebuilder import Rebuilder
from opspec.serve.server import Server, State
from opspec_model.errors import InputError
from opspec_model.project.proposal import find_proposals, load_proposal


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proposals", nargs="*", metavar="PROPOSAL", help="folders under spec/, by name")
    parser.add_argument("--port", type=_port, default=8000, help="0 takes a free one (default: 8000)")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**16:
        raise argparse.ArgumentTypeError(f"'{text}' is not a port from 0 to 65535")
    return int(text)


def run(args: argparse.Namespace, project: Project) -> int:
    # A misspelt name ends the command, since no edit can mend it. Any other fault shows in the page.
    for name in args.proposals:
        if name not in find_proposals(project.spec_folders):
            load_proposal(name, project.spec_folders)
    with tempfile.TemporaryDirectory(prefix="opspec-serve-") as scratch:
        try:
            server = Server(Path(scratch), args.port)
        except OSError as error:
            raise InputError(f"port {args.port}: {error.strerror}; choose another with --port") from None
        with server, suppress(KeyboardInterrupt):
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                print(f"Serving {server.url} (Ctrl+C stops it)", flush=True)
                _keep_building(Rebuilder(project, list(dict.fromkeys(args.proposals)), server.folder), server)
            finally:
                server.shutdown()
    return 0


def _keep_building(rebuilder: Rebuilder, server: Server) -> None:
    while True:
        server.state = replace(server.state, building=True)
        ok, diagnostics = rebuilder.build()
        plain = io.StringIO()
        for diagnostic in diagnostics:
            console.show(diagnostic)
            console.show(diagnostic, stream=plain)
        server.state = State(tuple(rebuilder.names), building=False, failed=not ok, messages=plain.getvalue())
        outcome = f"built {', '.join(rebuilder.names)}" if ok else "failed; waiting for a change"
        line = console.printable(f"{time.strftime('%H:%M:%S')} {outcome}")
        print(console.paint(line, "success" if ok else "error"), flush=True)
        rebuilder.wait_for_change()
