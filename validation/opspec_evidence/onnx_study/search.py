"""A small set of nodes that is enough, in a bounded number of trials."""

from collections.abc import Callable, Sequence


class _OutOfTrials(Exception):
    pass


def small_set(
    suspects: Sequence[str], likely: int, is_enough: Callable[[list[str]], bool], most_trials: int
) -> tuple[list[str], bool]:
    """Return a set that was seen to be enough, and whether each of its members was seen to be needed.

    All the suspects are enough, and none is not. The most suspect comes first, and the first `likely`
    are the first guess. Errors do not fall steadily as nodes are added, so a smaller set may exist.
    """
    best = list(suspects)
    verdicts = {frozenset[str](): False}

    def accept(names: list[str]) -> bool:
        nonlocal best
        if frozenset(names) not in verdicts:
            if len(verdicts) > most_trials:
                raise _OutOfTrials
            verdicts[frozenset(names)] = is_enough(names)
        if verdicts[frozenset(names)]:
            best = names
        return verdicts[frozenset(names)]

    try:
        # The shortest start of the list, by bisection.
        too_few, guess = 0, likely or len(best) // 2
        while len(best) - too_few > 1:
            if guess < len(best) and not accept(best[:guess]):
                too_few = guess
            guess = (too_few + len(best)) // 2
        # Then ever smaller pieces are left out, until no single node can be.
        piece, settled = max(1, len(best) // 2), None
        while settled != best:
            settled = best if piece == 1 else None
            for start in reversed(range(0, len(best), piece)):
                rest = best[:start] + best[start + piece :]
                # A part of a set that failed is not worth a run, except to be sure of a single node.
                if piece == 1 or all(ok or not tried >= set(rest) for tried, ok in verdicts.items()):
                    accept(rest)
            piece = max(1, min(piece, len(best)) // 2)
    except _OutOfTrials:
        return best, False
    return best, True
