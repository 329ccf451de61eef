"""The backends and requests that are compared, and one pass of a network under each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from opspec_check.numerics.accumulator import Accumulator
from opspec_check.numerics.profile import Profile
from opspec_evidence.language_model.checkpoint import Checkpoint
from opspec_evidence.language_model.network_builder import ROLES, NetworkBuilder, Role
from opspec_evidence.language_model.networks import NETWORKS
from opspec_model import Model
from opspec_model.values.data_types import Array


@dataclass(frozen=True)
class Scenario:
    name: str
    title: str
    backend: str
    """How the backend sums when it is asked nothing."""
    float32_on: tuple[Role, ...] = ()
    lowering: str | None = None
    """None is the network's default."""
    data_type: str = "float16"


REFERENCE = Scenario("reference", "float32 tensors and sums", "float32,fused", data_type="float32")

_NOT_MATMULS: tuple[Role, ...] = ("normalization", "softmax")
SCENARIOS = (
    Scenario("float32", "float32 on every sum", "float16", ROLES),
    Scenario("float16", "float16, in sequence", "float16"),
    Scenario("float16-blocks", "float16, in blocks of 32", "float16,blocks=32"),
    Scenario(
        "float16-normalizations",
        "float16 in normalizations only",
        "float16",
        tuple(role for role in ROLES if role != "normalization"),
    ),
    Scenario("float32-normalizations", "float32 on normalizations only", "float16", ("normalization",)),
    Scenario("float16-matmuls", "float16 in matmuls only, in sequence", "float16", _NOT_MATMULS),
    Scenario(
        "float16-matmuls-blocks",
        "float16 in matmuls only, in blocks of 32",
        "float16,blocks=32",
        _NOT_MATMULS,
    ),
    Scenario(
        "float16-matmuls-tensor-core",
        "float16 in matmuls only, as a tensor core",
        "float16,aligned=16,bits=25",
        _NOT_MATMULS,
    ),
    Scenario(
        "float16-inner-matmuls",
        "float16 in matmuls but the last, in sequence",
        "float16",
        (*_NOT_MATMULS, "logits"),
    ),
    Scenario("squares-float32", "x² as a tensor; float32 on every sum", "float16", ROLES, "reduceMean"),
    Scenario("squares-float16", "x² as a tensor; float16, in sequence", "float16", (), "reduceMean"),
    Scenario("casts", "Casts around normalizations; float16, in sequence", "float16", (), "casts"),
    Scenario("rescaled", "Rows rescaled first; float16, in sequence", "float16", (), "rescaled"),
)


@dataclass(frozen=True)
class ScenarioResult:
    logits: Array
    lowering: str
    first_overflow: dict[str, Any] | None
    largest_activation: float


def scenarios_for(checkpoint: Checkpoint) -> list[Scenario]:
    lowerings = (None, *NETWORKS[checkpoint.config["model_type"]].LOWERINGS)
    return [scenario for scenario in SCENARIOS if scenario.lowering in lowerings]


def run_scenario(
    model: Model, checkpoint: Checkpoint, tokens: Sequence[int], scenario: Scenario
) -> ScenarioResult:
    graph = NetworkBuilder(
        model, Profile(Accumulator.parse(scenario.backend)), scenario.data_type, scenario.float32_on
    )
    kind = NETWORKS[checkpoint.config["model_type"]]
    network = kind(checkpoint, graph, scenario.lowering or kind.LOWERINGS[0])
    logits = graph.builder.build({"logits": network.logits(tokens)})["logits"]
    return ScenarioResult(logits, network.lowering, graph.first_overflow, network.largest_activation)
