"""Statistics for handouts: the calls that cells, `analyses/`, scripts and notebooks share."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from statpress.course.current import answer as answer
    from statpress.course.current import data as data
    from statpress.course.current import require as require
    from statpress.course.current import rng as rng
    from statpress.datasets.reader import read_table as read_table
    from statpress.errors import StatpressError as StatpressError
    from statpress.exhibits import marks as marks
    from statpress.exhibits import numbers as numbers
    from statpress.exhibits.extras import download as download
    from statpress.exhibits.extras import source as source
    from statpress.exhibits.plot import Panel as Panel
    from statpress.exhibits.plot import Plot as Plot
    from statpress.exhibits.plot import beside as beside
    from statpress.exhibits.slider import slider as slider
    from statpress.exhibits.tabulate import table as table
    from statpress.models.comparison import compare as compare
    from statpress.models.cross_validation import cross_validate as cross_validate
    from statpress.models.ecdf import ecdf as ecdf
    from statpress.models.histogram import histogram as histogram
    from statpress.models.kde import kde as kde
    from statpress.models.ols import ols as ols
    from statpress.models.paths import elastic_net_path as elastic_net_path
    from statpress.models.paths import lasso_path as lasso_path
    from statpress.models.paths import ridge_path as ridge_path
    from statpress.models.penalised import elastic_net as elastic_net
    from statpress.models.penalised import lasso as lasso
    from statpress.models.penalised import ridge as ridge
    from statpress.models.resampling import resample as resample

# Names load on first use, so that the command line starts without numpy or pandas.
_HOMES = {
    "Panel": "exhibits.plot",
    "Plot": "exhibits.plot",
    "StatpressError": "errors",
    "answer": "course.current",
    "beside": "exhibits.plot",
    "compare": "models.comparison",
    "cross_validate": "models.cross_validation",
    "data": "course.current",
    "download": "exhibits.extras",
    "ecdf": "models.ecdf",
    "elastic_net": "models.penalised",
    "elastic_net_path": "models.paths",
    "histogram": "models.histogram",
    "kde": "models.kde",
    "lasso": "models.penalised",
    "lasso_path": "models.paths",
    "ols": "models.ols",
    "read_table": "datasets.reader",
    "require": "course.current",
    "resample": "models.resampling",
    "ridge": "models.penalised",
    "ridge_path": "models.paths",
    "rng": "course.current",
    "slider": "exhibits.slider",
    "source": "exhibits.extras",
    "table": "exhibits.tabulate",
}

_MODULES = ("marks", "numbers")

__all__ = [*_HOMES, *_MODULES]


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name):
        if name in _MODULES:
            return import_module(f"statpress.exhibits.{name}")
        if name not in _HOMES:
            raise AttributeError(
                f"statpress has no {name!r}", name=name, obj=import_module(__name__)
            )
        return getattr(import_module(f"statpress.{_HOMES[name]}"), name)
