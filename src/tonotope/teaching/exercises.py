"""Checks of a reader's answers, against keys that the notebooks do not show."""

import runpy
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from ..paths import current_book
from .figures import publish


@dataclass(frozen=True)
class Key:
    """The right answer to an exercise, and the usual wrong ones.

    Parameters
    ----------
    expected : number, array or str
        The right answer. Case and outer spaces do not count in a string.
    tolerance, absolute : float
        The relative and the absolute error allowed.
    mistakes : dict
        A hint for each usual wrong answer, as ``{hint: wrong answer}``.
    """

    expected: Any
    tolerance: float = 0.01
    absolute: float = 1e-12
    mistakes: dict[str, Any] = field(default_factory=dict)

    def fault(self, answer: Any) -> str | None:
        """Return what is wrong with an answer, or None if it is right."""
        if self._same(answer, self.expected):
            return None
        for hint, wrong in self.mistakes.items():
            if self._same(answer, wrong):
                return hint
        given, wanted = _as_array(answer), _as_array(self.expected)
        if (given.dtype.kind == "U") != (wanted.dtype.kind == "U"):
            kind = "text, in quotes" if wanted.dtype.kind == "U" else "numeric"
            return f"The answer should be {kind}."
        if given.ndim and not wanted.ndim:
            return "The answer should be a single value, not a list or an array."
        if given.shape != wanted.shape:
            return f"The answer should have shape {wanted.shape}, not {given.shape}."
        return "That is not the answer. Have you read the hint?"

    def _same(self, answer: Any, target: Any) -> bool:
        given, wanted = _as_array(answer), _as_array(target)
        if given.shape != wanted.shape:
            return False
        if "U" in (given.dtype.kind, wanted.dtype.kind):
            return given.tolist() == wanted.tolist()
        return np.allclose(given, wanted, self.tolerance, self.absolute, equal_nan=True)


def check(number: str, answer: Any, /, **given: Any) -> None:
    """Say whether an answer is right, with a hint if it is not.

    Parameters
    ----------
    number : str
        The exercise, such as "9.1".
    answer : number, array or str
        The reader's answer; ``...`` stands for none yet.
    **given
        The chapter's data that the answer depends on.
    """
    if answer is None or _unfinished(answer):
        print(f"Exercise {number}: not answered yet.")
    elif fault := _key(number, given).fault(answer):
        print(f"Exercise {number}: not yet. {fault}")
    else:
        print(f"Exercise {number}: correct.")


def verify(number: str, answer: Any, /, **given: Any) -> None:
    """Hold the book's own solution to the check, and display its result, folded."""
    key = _key(number, given)
    if fault := key.fault(answer):
        raise AssertionError(f"the solution of exercise {number} fails: {fault}")
    result, whole = (
        np.array2string(
            _as_array(answer), threshold=n, formatter={"float": "{:.6g}".format}
        )
        for n in (24, _as_array(answer).size + 1)
    )
    publish(
        f"<details><summary>The solution's result</summary><pre>{escape(result)}</pre>"
        "</details>",
        f"Exercise {number}: {result}",
        exercise=number,
        result=whole,
        mistakes_rejected=[bool(key.fault(wrong)) for wrong in key.mistakes.values()],
    )


def _key(number: str, given: dict[str, Any]) -> Key:
    chapter, _, index = number.partition(".")
    for file in (current_book() / "data/exercises").glob(f"{chapter:0>2}_*.py"):
        if function := runpy.run_path(str(file)).get(f"exercise_{index}"):
            return function(**given)
    raise ValueError(f"there is no key for exercise {number} in data/exercises")


def _unfinished(answer: Any) -> bool:
    parts = answer if isinstance(answer, list | tuple) else [answer]
    return any(part is Ellipsis for part in parts)


def _as_array(answer: Any) -> np.ndarray:
    """Return floats if the answer is numeric, and otherwise tidied text."""
    try:
        if not isinstance(answer, str):
            return np.asarray(answer, dtype=float)
    except (TypeError, ValueError):
        pass
    text = np.asarray(answer, dtype=object)
    return np.vectorize(lambda item: str(item).strip().lower(), otypes=[str])(text)
