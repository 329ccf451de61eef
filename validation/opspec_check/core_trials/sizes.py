"""Scripts that pass descriptors and names of many sizes, to an implementation without limits of its own.

They expect nothing, so they serve only to compare two texts.
"""

from collections.abc import Iterable, Iterator

from opspec_check.core_trials.scripts import START, CallSequence, do
from opspec_model.values.graph import MAX_DIMENSION

_LONGEST = 2**16
_HIGHEST_RANK = 12


def sized_scripts(numbers: Iterable[int], data_types: list[str]) -> Iterator[CallSequence]:
    """Each of the numbers is tried from both sides: as a size, a count of elements or bytes, and a length."""
    limits = sorted({MAX_DIMENSION, 2**32 - 1, *(number for number in numbers if 1 < number < 2**53)})
    near = [limit + step for limit in limits for step in (-1, 0, 1)]
    shapes = [[1] * rank for rank in sorted({*range(_HIGHEST_RANK), *(n for n in near if n < _LONGEST)})]
    shapes += [
        shape for n in near for shape in ([n], [2, (n + 1) // 2], [(n + 3) // 4], [2**16, -(-n // 2**16)])
    ]
    descriptors = [{"dataType": "float32", "shape": shape} for shape in shapes]
    descriptors += [{"dataType": name, "shape": [2]} for name in data_types]
    for descriptor in descriptors:
        yield [*START, do("builder.input", "x", descriptor)]
        yield [*START[:1], do("context.createTensor", descriptor, failing="allocate")]
    for length in (length for length in near if length < _LONGEST):
        yield [*START, do("builder.input", "x" * length, descriptors[0])]
