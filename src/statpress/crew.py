"""Workers that are kept from one task to the next, for work that is slow to warm up."""

from collections.abc import Callable
from typing import Any, Self

from statpress.errors import Place
from statpress.workers import Task, Worker


class Crew:
    """Its workers run only our own code, and are stopped when the `with` block ends."""

    def __init__(self, warm_up: Callable[[], object] | None = None) -> None:
        self._warm_up = warm_up
        self._idle: list[Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._idle:
            self._idle.pop().stop()

    def task(
        self,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        receive: Callable[[Any], None],
        place: Place,
    ) -> Task:
        """`receive` gets the function's value, or the error that it raised."""

        def finish(outcome: Any, worker: Worker) -> None:
            self._idle += [worker] if worker.is_alive() else []
            receive(outcome)

        return Task(function, arguments, finish, place, self._hire)

    def _hire(self) -> Worker:
        return self._idle.pop() if self._idle else Worker(self._warm_up)
