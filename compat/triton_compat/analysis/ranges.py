"""Sets of releases, as a specifier and in words. Faults come and go, so nothing is inferred from order."""

from collections.abc import Collection, Iterable
from itertools import groupby

from packaging.version import Version


def in_order(releases: Iterable[str]) -> list[str]:
    return sorted(set(releases), key=Version)


def specifier(good: Collection[str], published: Collection[str]) -> str | None:
    """One that holds the good releases and no other. PEP 440 has no `or`, so the holes have to be known."""
    ordered = in_order(good)
    if len(ordered) == 1:
        return f"=={ordered[0]}"
    if not ordered or not published:
        return None
    low, high = Version(ordered[0]), Version(ordered[-1])
    holes = [release for release in in_order(published) if low < Version(release) < high and release not in good]
    return ",".join([f">={low}", f"<={high}", *(f"!={hole}" for hole in holes)])


def in_words(releases: Collection[str], published: Collection[str] = ()) -> str:
    """`3.0.0 to 3.4.0, 3.7.0`. A span is used only where every published release within it is meant."""
    parts = []
    for meant, members in groupby(in_order([*releases, *published]), lambda release: release in releases):
        span = list(members)
        if meant:
            parts += [f"{span[0]} to {span[-1]}"] if len(span) > 2 and set(span) <= set(published) else span
    return ", ".join(parts)
