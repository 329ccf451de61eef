"""The record of a measurement: made from a backend or from a saved run, and stored with its raw outputs."""

import datetime
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from opspec_check.backends.interface import Refused
from opspec_check.backends.registry import installed_entry
from opspec_check.backends.worker import Worker
from opspec_check.numerics.accumulator import Accumulator
from opspec_evidence.probe.adapters import BACKENDS, backend_of
from opspec_evidence.probe.block_fit import fit_block_model
from opspec_evidence.probe.inference import CANDIDATES, infer_op, plausible_modes
from opspec_evidence.probe.paired_order import PAIRED_ORDERS, PairedOrder
from opspec_evidence.probe.saved_run import (
    SavedRun,
    browser_name,
    compressed,
    read_saved_run,
    replay,
    spell_observations,
)
from opspec_evidence.probe.shape_fit import SHAPES, fit_shapes
from opspec_evidence.probe.suite import Observations, Probe, build_suite, observe
from opspec_evidence.probe.trials import ProbeSource
from opspec_model import Model
from opspec_model.errors import InputError, Location
from opspec_model.files.text import staged_directory
from opspec_model.project.backends import as_data
from opspec_model.workers.progress import Progress

OUTPUTS_FOLDER, OUTPUTS_SUFFIX = "outputs", ".json.gz"


@dataclass(frozen=True)
class Measurement:
    saved: SavedRun
    findings: dict[str, Any]
    """The keys of the record that are inferred from the outputs."""

    @property
    def record(self) -> dict[str, Any]:
        keys = ("backend", "title", "date", "version", "device", "driver", "note")
        head = {key: value for key in keys if (value := getattr(self.saved, key))}
        head["driver"] = browser_name(self.saved.driver)
        timings = {"timings": as_data(self.saved.timings)} if self.saved.timings else {}
        return {"format": 1, "evidence": "measured", **head, **self.findings, **timings}

    def store(self, backends: Path) -> list[Path]:
        """Writes the record and its raw outputs, both or neither."""
        files = {
            Path("measured", f"{self.saved.backend}.yaml"): as_yaml(self.record).encode(),
            Path(OUTPUTS_FOLDER, self.saved.backend + OUTPUTS_SUFFIX): compressed(self.saved),
        }
        with staged_directory(backends) as stage:
            for path, content in files.items():
                (stage / path.parent).mkdir()
                (stage / path).write_bytes(content)
        return [backends / path for path in files]


@dataclass(frozen=True)
class Prober:
    model: Model
    ops: list[str]
    progress: Progress
    modes: tuple[Accumulator, ...] = CANDIDATES

    def measure(self, name: str) -> Measurement:
        entry = installed_entry(name, BACKENDS)
        with Worker(entry.import_path, settings=entry.settings) as worker:
            head = {"format": 1, "backend": name, "title": entry.title, **asdict(worker.identity())}
            backend, probes = backend_of(name, self.model, worker), build_suite(self.model, self.ops)
            with self.progress(f"running {name}", len(probes)) as advance:
                observations = observe(backend, probes, advance)
            if entry.has_tensor_cores and "matmul" in self.ops:
                try:
                    head["timings"] = worker.call("timings")
                except Refused as refusal:
                    head["note"] = f"It could not be timed and fitted: {refusal}"

            def observe_and_keep(more: list[Probe]) -> Observations:
                observations.update(observe(backend, more))
                return observations

            findings = self._findings(probes, observations, observe_and_keep, "timings" in head)
        head["date"] = datetime.date.today().isoformat()
        return Measurement(SavedRun.model_validate(head | spell_observations(observations)), findings)

    def judge_again(self, path: Path) -> Measurement:
        saved, probes = read_saved_run(path), build_suite(self.model, self.ops)
        observer = partial(replay, saved, path)
        observations = observer(probes)
        answered = {probe.op for probe in probes if probe.digest in observations}
        if not answered:
            advice = "run a page that this release wrote (opspec probe --page DIR)"
            raise InputError(f"answers none of the probes; {advice}", Location(path))
        asked = [p for p in probes if p.digest in observations or (p.op in answered and not p.is_recent)]
        return Measurement(saved, self._findings(asked, observations, observer, bool(saved.timings)))

    def _findings(
        self, probes: list[Probe], observations: Observations, observer: ProbeSource, has_tensor_cores: bool
    ) -> dict[str, Any]:
        names, ops = dict.fromkeys(probe.op for probe in probes), {}
        with self.progress("comparing with the emulator", len(names)) as advance:
            for name in names:
                ops[name] = infer_op(
                    self.model, [p for p in probes if p.op == name], observations, self.modes
                )
                advance()
        findings: dict[str, Any] = {"ops": ops}
        if "matmul" in ops and has_tensor_cores:
            with suppress(Refused):
                findings["blockFit"] = fit_block_model(observer)
        elif "closest" in ops.get("matmul", {}):
            widths = {shape["accumulator"] for shape in ops["matmul"]["shapes"]}
            candidates: list[Accumulator | PairedOrder] = [*plausible_modes(self.modes, widths)]
            candidates += PAIRED_ORDERS if "float16" in widths else ()
            with self.progress("fitting matmul, shape by shape", len(SHAPES)) as advance:
                if fits := list(fit_shapes(observer, candidates, advance=advance)):
                    findings["shapeFits"] = fits
        return findings


def as_yaml(record: dict[str, Any]) -> str:
    body = yaml.dump(
        record, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=200
    )
    return f"# Written by `opspec probe`. Measure again rather than edit.\n{body}"


class _Dumper(yaml.SafeDumper):
    """Also quotes text, such as 1e5, that is a number only in YAML 1.2."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_ambiguous = re.fullmatch(r"[-+]?([\d.]+([eE][-+]?\d+)?|Infinity|NaN)", text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, "'" if is_ambiguous else None)


_Dumper.add_representer(str, _Dumper.represent_text)
