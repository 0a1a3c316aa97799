"""Statistics for handouts: the calls that cells, `analyses/`, scripts and notebooks share."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from statpress.errors import StatpressError as StatpressError
    from statpress.exhibits.plot import beside as beside
    from statpress.exhibits.tabulate import table as table

# Names load on first use, so that the command line starts without numpy or pandas.
_HOMES = {
    "StatpressError": "errors",
    "beside": "exhibits.plot",
    "table": "exhibits.tabulate",
}

__all__ = list(_HOMES)


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(
                f"statpress has no {name!r}", name=name, obj=import_module(__name__)
            )
        return getattr(import_module(f"statpress.{_HOMES[name]}"), name)
