"""What a user can say about their files, and how messages name it.

This imports only the standard library, so that the command's help is instant.
"""

from argparse import SUPPRESS, _ActionsContainer
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

ANALYSES = ("tones", "strf", "tuning")
MODELS = ("linear", "sigmoid", "adaptive")
TIME_MEASURES = ("s", "ms", "us", "samples")
Column = str | int | None


def _option(
    metavar: str | tuple[str, ...] | None,
    meaning: str,
    analyses: Sequence[str] = ANALYSES,
    default: object = None,
    **argparse: object,
) -> Any:
    """Declare an option that takes a value, or with no `metavar` a switch."""
    argparse |= {"metavar": metavar} if metavar else {"action": "store_true"}
    metadata = {"analyses": analyses, "argparse": {"help": meaning, **argparse}}
    return field(default=default, metadata=metadata)


def _column(meaning: str, analyses: Sequence[str] = ANALYSES) -> Any:
    return _option("NAME", f"{meaning}; or its number, from 1", analyses)


def _measure(meaning: str) -> Any:
    return _option("|".join(TIME_MEASURES), meaning, choices=TIME_MEASURES)


def _several(metavar: str, meaning: str) -> Any:
    return _option(metavar, meaning, default=(), nargs="+", action="extend")


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The options that say how to read the files, as book/files.md describes them."""

    unit: str | None = _measure("of the spike times (default s)")
    trial_unit: str | None = _measure("of the onsets (default s)")
    sample_rate: float | None = _option("HZ", "for data in samples", type=float)
    variable: str | None = _option("NAME", "the spikes' arrays; * is a wildcard")
    time_column: Column = _column("of the spike times")
    unit_column: Column = _column("of each spike's unit, or 'none'")
    channel_column: Column = _column("of each spike's channel, or 'none'")
    trial_column: Column = _column("of the trials' numbers, or 'none'")
    binned: float | None = _option(
        "SECONDS", "the data are spike counts, in bins this wide", type=float
    )
    continuous: bool = _option(
        None, "the data are voltage or the like, at --sample-rate", ["strf"], False
    )
    start: float | None = _option(
        "SECONDS", "when the first bin or sample begins", type=float
    )
    axes: str | None = _option("ORDER", "of an array or cells, such as trial,unit,bin")
    recorded: Sequence[float] | None = _option(
        ("START", "STOP"),
        "the seconds in which spikes were recorded, with no gaps",
        nargs=2,
        type=float,
    )
    onset_column: Column = _column("of the trials' onsets")
    frequency_column: Column = _column("of the tones' frequencies", ["tones"])
    level_column: Column = _column("of the tones' levels, or 'none'", ["tones"])
    stimulus_column: Column = _column("of the stimulus", ["tuning"])
    clip_column: Column = _column("of the clips' names", ["strf"])
    where: Sequence[str] = _several("COLUMN=VALUE", "use just these trials")
    by: Column = _option("COLUMN", "compare its values within each unit")
    pool: Sequence[str] = _several("COLUMN", "mix the rows of its different values")
    only: Sequence[str] = _several("UNIT", "analyse just these units")
    sheet: str | None = _option("NAME", "the trials' sheet, NWB table or struct")
    decimal: str | None = _option(
        "MARK", "'.' or ',', if a file leaves it open", choices=(".", ",")
    )
    first_row: str | None = _option(
        "header|data", "what a first row of 0 or 0,1 is", choices=("header", "data")
    )
    channel: int | None = _option(
        "N", "of the sounds, from 1 (default: their mean)", ["strf"], type=int
    )
    stimulus_variable: str | None = _option(
        "NAME", "the matrix in a .mat or .npz file", ["strf"]
    )
    transpose: bool = _option(
        None, "the matrix has a row for each channel", ["strf"], False
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            value = getattr(self, each.name)
            choices = each.metadata["argparse"].get("choices")
            if choices and value not in (None, *choices):
                raise ValueError(
                    f"{option(each.name)} is one of {listing(choices)}, not {value!r}."
                )
            if each.default == () and not isinstance(value, list | tuple):
                if isinstance(value, dict):
                    value = [f"{name}={item}" for name, item in value.items()]
                several = isinstance(value, Iterable) and not isinstance(value, str)
                value = [] if value is None else list(value) if several else [value]
                object.__setattr__(self, each.name, value)

    def given(self, *names: str) -> list[str]:
        """Return those of the named options that the user set."""
        values = {name: getattr(self, name) for name in names}
        return [
            name
            for name, value in values.items()
            if not (value is None or value is False or _is_empty(value))
        ]

    def refuse(self, what: object, *names: str) -> None:
        """Raise an error if the user set one of these options, useless for `what`."""
        for name in self.given(*names):
            raise ValueError(f"{option(name)} does not apply to {what}.")


def _is_empty(value: object) -> bool:
    return isinstance(value, list | tuple) and not value


def reading_options(analysis: str) -> list[str]:
    """Return the names of the options that an analysis takes."""
    return [f.name for f in fields(Reading) if analysis in f.metadata["analyses"]]


def add_reading_options(group: _ActionsContainer, analysis: str) -> None:
    """Add an analysis's reading options to a parser. One not given is left unset."""
    for each in fields(Reading):
        if analysis in each.metadata["analyses"]:
            flag = _flag(each.name)
            group.add_argument(flag, default=SUPPRESS, **each.metadata["argparse"])


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def option(name: str) -> str:
    """Spell an option for a message that the command and Python both show."""
    return f"{_flag(name)} ({name}= in Python)"


def listing(names: Iterable[object]) -> str:
    """Quote the first few of some names, for a message."""
    quoted = [repr(str(name)[:60]) for name in names]
    return ", ".join(quoted[:12]) + (", ..." if len(quoted) > 12 else "")
