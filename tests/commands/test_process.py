"""The command as a process: its streams, signals and forks."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import opspec
from opspec import console
from opspec.github import JobSummary

SAMPLE = Path(__file__).parent / "data" / "released-opdefs"
OPSPEC = [sys.executable, "-m", "opspec"]


def test_a_pass_with_closed_streams_is_a_pass():
    command = ["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *OPSPEC, "check", "add", "--json", "--opdefs", SAMPLE]
    assert subprocess.run(command).returncode == 0


def test_a_reader_of_messages_that_has_gone_changes_no_status():
    reader, writer = os.pipe()
    os.close(reader)
    command = [*OPSPEC, "check", "add", "--json", "--opdefs", SAMPLE]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=writer)
    os.close(writer)
    assert (done.returncode, done.stdout[:1]) == (0, b"{")


def test_termination_leaves_no_folder_and_no_process(tmp_path, either_start):
    script = """
        import sys
        from opspec import cli
        from opspec.commands import schema
        from opspec_model.workers.pool import isolated
        from opspec_model.files.text import staged_directory
        from pathlib import Path
        import os, time

        def run(args, project):
            with staged_directory(Path("out")):
                isolated(lambda: (print(os.getpid(), flush=True), time.sleep(60)))

        schema.run, sys.argv = run, ["opspec", "schema"]
        sys.exit(cli.main())
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        worker = int(process.stdout.readline())
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (128 + signal.SIGTERM, [])
    with pytest.raises(ProcessLookupError):
        os.kill(worker, 0)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_evaluate_works_in_a_child_forked_while_a_thread_is_inside(monkeypatch):

    from opspec_check.runtime import expressions

    inside, run = threading.Event(), expressions._Evaluator.run

    def linger(self, code):
        """It runs under the lock of the engine."""
        if not inside.is_set():
            inside.set()
            time.sleep(0.2)
        return run(self, code)

    monkeypatch.setattr(expressions._Evaluator, "run", linger)
    thread = threading.Thread(target=opspec.evaluate, args=("tile", np.ones(71, np.float32), [2]))
    thread.start()
    inside.wait()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        os._exit(int(opspec.evaluate("tile", np.ones(73, np.float32), [2]).sum()))
    thread.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 146


def test_evaluate_refuses_a_masked_array():
    with pytest.raises(TypeError, match="masked"):
        opspec.evaluate("reduceSum", np.ma.array(np.float32([1, 2]), mask=[False, True]))


def test_the_job_summary_has_every_diagnostic_as_text(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary := tmp_path / "summary.md"))
    monkeypatch.setattr(console, "job_summary", JobSummary())
    summary.write_text("earlier\n")
    spec = tmp_path / "a```b.idl"
    spec.write_text("interface MLGraphBuilder {};")
    outcome = cli("drift", spec, "--format", "github", "--opdefs", SAMPLE)
    text, count = summary.read_text(), outcome.out.count("::error ")
    assert text.startswith(f"earlier\n### opspec drift: failed with status 1\n\nErrors: {count}\n\n````\n")
    assert text.count(f"\n{spec}") == count > 10
