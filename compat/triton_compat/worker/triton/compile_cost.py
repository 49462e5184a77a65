"""Guesses which of a kernel's configurations is quickest to compile, without compiling any.

Triton writes out the work of one thread in full. So the code grows with a tile's elements for each warp, and the time
of LLVM and ptxas grows faster still.
"""

import math
from typing import Any

DEFAULT_WARPS = 4
# More warps than this save little time, and leave a thread so few registers that it spills.
MOST_HELPFUL_WARPS = 8


def of_configuration(configuration: Any) -> tuple[float, int]:
    """Returns a key by which the cheapest sorts first. Each whole number that it sets is taken for a tile's side."""
    sides = [value for value in configuration.kwargs.values() if type(value) is int and value > 0]
    warps = min(configuration.num_warps or DEFAULT_WARPS, MOST_HELPFUL_WARPS)
    return math.prod(sides) / warps, configuration.num_stages or 0
