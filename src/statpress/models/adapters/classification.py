"""A classifier's confusion matrix and ROC curve."""

from typing import Any

import numpy as np
import pandas as pd

from statpress.exhibits.marks import Heatmap, Line, Mark, series_style
from statpress.exhibits.numbers import counted, listed, num, percent
from statpress.exhibits.plots.plot import Panel, Plot
from statpress.models.formula.encoding import level_text
from statpress.numerics.arrays import Floats


def confusion(observed: Any, predicted: Any, classes: Any) -> pd.DataFrame:
    """Count the rows by their observed class, down, and their predicted one, across."""
    names = [level_text(each) for each in np.asarray(classes).tolist()]
    counts = np.zeros((len(names), len(names)), dtype=int)
    np.add.at(counts, tuple(pd.Categorical(v, classes).codes for v in (observed, predicted)), 1)
    return pd.DataFrame(counts, pd.Index(names, name="Observed"), pd.Index(names, name="Predicted"))


def confusion_plot(observed: Any, predicted: Any, classes: Any, axis: str = "Predicted") -> Plot:
    frame = confusion(observed, predicted, classes)
    counts, names = frame.to_numpy(), frame.index.tolist()
    texts = [[num(count, 0) for count in row] for row in counts] if len(names) <= 12 else ()
    alt = (
        f"A confusion matrix of {counted(counts.sum(), 'prediction')}, of which "
        f"{percent(np.trace(counts) / counts.sum(), 1)} are right."
    )
    if (wrong := counts * ~np.eye(len(names), dtype=bool)).any():
        row, column = divmod(int(wrong.argmax()), len(names))
        alt += f" The commonest mistake, in {wrong.max()}, takes {names[row]} for {names[column]}."
    heat = Heatmap(counts, names, names, texts)
    return Plot([Panel([heat], x_label=axis, y_label="Observed", title="Confusion matrix")], alt)


def roc(positive: Any, scores: Floats) -> pd.DataFrame:
    """The false and true positive rates at each threshold, from the highest."""
    from sklearn.metrics import roc_curve

    columns = ["false_positive_rate", "true_positive_rate", "threshold"]
    return pd.DataFrame(dict(zip(columns, roc_curve(positive, scores), strict=True)))


def area(curve: pd.DataFrame) -> float:
    return float(np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"]))


def roc_plot(curves: dict[str, pd.DataFrame]) -> Plot:
    """Draw the curve of each class against the others."""
    marks: list[Mark] = [Line([0, 1], [0, 1], 1.2, "dotted", colour="grey", label="Chance")]
    for place, (name, curve) in enumerate(curves.items()):
        colour, dash = series_style(place)
        x, y = curve["false_positive_rate"], curve["true_positive_rate"]
        marks.append(
            Line(x, y, dash=dash, colour=colour, label=f"{name}: area {num(area(curve), 3)}")
        )
    areas = listed([f"{num(area(curve), 3)} for {name}" for name, curve in curves.items()], "and")
    panel = Panel(
        marks, x_label="False positive rate", y_label="True positive rate", title="ROC curve"
    )
    return Plot([panel], f"The area under the ROC curve is {areas}, where chance gives 0.5.")
