"""Do these correlated measurements fit a tree with hidden ancestors, which tree, and where does it fail?

There is one function for each command of the `gltm` program, and its flags are keywords. Each returns an
`Answer`, or raises `GltmError` with the cause.
"""

from ._answer import Answer, Fields
from ._commands import constraints, cva, fit, mend, posterior, scores, search, simulate, test, tetrads
from ._native import VERSION as __version__
from ._native import GltmError

__all__ = [
    "Answer",
    "Fields",
    "GltmError",
    "__version__",
    "constraints",
    "cva",
    "fit",
    "mend",
    "posterior",
    "scores",
    "search",
    "simulate",
    "test",
    "tetrads",
]
