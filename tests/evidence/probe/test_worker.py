import numpy as np
import pytest

from opspec_check.backends.interface import Refused
from opspec_check.backends.worker import Worker
from opspec_evidence.probe.graphs import graph_of, make_call
from opspec_model.errors import InputError

ADAPTER = """
import os, time

class Moody:
    def run(self, graph):
        os.write(1, b"chatter")
        if graph.ops[0] == "crash":
            os._exit(1)
        if graph.ops[0] == "hang":
            time.sleep(60)
        return [graph.inputs[graph.ops[0]].array * 2]
"""


@pytest.fixture
def worker(tmp_path, monkeypatch):
    (tmp_path / "moody.py").write_text(ADAPTER)
    monkeypatch.syspath_prepend(tmp_path)
    with Worker("moody.Moody") as worker:
        yield worker


def test_a_fault_costs_one_probe_and_prints_nothing(worker, capfd):
    for op, reason in [("crash", "the runtime crashed"), ("absent", "KeyError: 'absent'")]:
        with pytest.raises(Refused, match=reason):
            worker.run(graph_of(make_call(op, {}), []))
        assert worker.run(graph_of(make_call("x", {"x": np.array([21])}), [])) == [42]
    assert capfd.readouterr() == ("", "")


def test_a_hang_is_ended(worker):
    worker._seconds = 0.2
    with pytest.raises(Refused, match=r"no answer in 0\.2 s"):
        worker.run(graph_of(make_call("hang", {}), []))


def test_a_backend_that_cannot_load_is_an_input_error():
    with Worker("no_such_runtime.Cpu") as worker, pytest.raises(InputError, match="no_such_runtime"):
        worker.identity()
