"""How a prediction is scored against the response."""

from typing import Literal, NamedTuple

import numpy as np

from statpress.errors import StatpressError
from statpress.models.arguments import check_choice
from statpress.numerics.arrays import Floats

LossName = Literal["squared", "absolute", "log", "0-1"]


class Loss(NamedTuple):
    """A loss, with the names of its mean: for a heading, and for a sentence."""

    name: str
    heading: str
    phrase: str

    @property
    def column(self) -> str:
        return "mse" if self.name == "squared" else "loss"

    def of_errors(self, errors: Floats) -> Floats:
        return errors**2 if self.name == "squared" else np.abs(errors)

    def of_rows(self, y: Floats, predicted: Floats) -> Floats:
        """Score one column of predictions, or a column of probabilities for each class."""
        if predicted.shape[1] == 1:
            return self.of_errors(y - predicted[:, 0])
        observed = np.eye(predicted.shape[1])[y.astype(int)]
        if self.name == "log":
            # As in scikit-learn, so that one confident mistake doesn't make the mean infinite.
            return np.asarray(-np.log(np.clip(predicted[observed == 1], np.finfo(float).eps, 1)))
        # Halved, a wrong class counts 1, and two classes give the Brier score.
        return np.asarray(self.of_errors(observed - predicted).sum(axis=1) / 2)


_LOSSES = {
    "squared": Loss("squared", "MSE", "mean squared error"),
    "absolute": Loss("absolute", "MAE", "mean absolute error"),
    "log": Loss("log", "log loss", "mean log loss"),
    "0-1": Loss("0-1", "error rate", "share of wrong classes"),
}


def read_loss(name: str | None, classifies: bool) -> Loss:
    if name is None:
        name = "0-1" if classifies else "squared"
    check_choice(name, _LOSSES, "loss")
    if name in ("log", "0-1") and not classifies:
        hint = 'pass one as model=, such as LogisticRegression(); or use "squared" or "absolute"'
        raise StatpressError(f"the {name} loss needs a classifier", hint)
    return _LOSSES[name]
