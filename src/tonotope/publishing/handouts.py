"""Student notebooks without the solutions, and the instructor's matching answers."""

import ast
import re
import shutil
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import nbformat
import pandas as pd

from ..paths import replacing
from . import pairs
from .chapters import PAGE_LINK, Chapter, code_cells, records
from .guards import parse, without_guards
from .outputs import in_parallel, run

ANSWER_COLUMNS = ["seed", "chapter", "exercise", "result"]


def write_handouts(
    chapters: Sequence[Chapter], folder: Path, seeds: Sequence[int], answers: bool
) -> None:
    """Write a folder `seed-N` of notebooks for each seed, and perhaps `answers.csv`.

    The answers come from running each chapter, with its solutions, on each seed.
    """
    if folder.exists():
        raise ValueError(f"{folder} exists already; remove it, or choose another --out")
    if min(seeds) < 0:
        raise ValueError("a seed cannot be negative")
    for chapter in chapters:
        pairs.sync(chapter.script)
    chapters = [
        c for c in chapters if any("answer" in pairs.tags(x) for x in c.source.cells)
    ]
    if not chapters:
        raise ValueError("these chapters have no exercises")
    if answers and (absent := [c.name for c in chapters if not c.can_run]):
        raise ValueError(
            f"the answers to {', '.join(absent)} need recordings: run "
            "`tonotope fetch`, or choose others with --chapter"
        )
    jobs = [(seed, chapter) for seed in dict.fromkeys(seeds) for chapter in chapters]
    with replacing(folder) as draft:
        for seed, chapter in jobs:
            path = draft / f"seed-{seed}" / f"{chapter.name}.ipynb"
            path.parent.mkdir(parents=True, exist_ok=True)
            nbformat.write(_handout(chapter, seed), path)
            # The book's own keys and claims go too, since an instructor may edit them.
            shutil.copytree(
                chapter.book / "data/claims",
                path.parent / "data/claims",
                dirs_exist_ok=True,
            )
            (keys := path.parent / "data/exercises").mkdir(exist_ok=True)
            for file in (chapter.book / "data/exercises").glob("*.py"):
                # Files that belong to no chapter may be helpers of the keys.
                if file.stem == chapter.name or not file.stem[0].isdigit():
                    shutil.copy(file, keys)
        if answers:
            rows = [row for found in in_parallel(_answers, jobs) for row in found]
            pd.DataFrame(rows, columns=ANSWER_COLUMNS).to_csv(
                draft / "answers.csv", index=False
            )


def _handout(chapter: Chapter, seed: int) -> nbformat.NotebookNode:
    """Return a chapter without its solutions, on the data that this seed gives."""
    notebook = _unguarded(chapter)
    notebook.cells = [
        cell for cell in notebook.cells if "solution" not in pairs.tags(cell)
    ]
    notebook.metadata.pop("jupytext", None)
    for cell in notebook.cells:
        if "parameters" in pairs.tags(cell):
            cell.source = re.sub(r"(?m)^seed\b.*=.*", f"seed = {seed}", cell.source)
        elif "answer" in pairs.tags(cell) and not _is_blank(cell.source):
            raise ValueError(
                f"an answer is filled in, in {chapter.name}; put `...` back in its "
                f"place before handing it out:\n{cell.source}"
            )
        elif cell.cell_type == "markdown":
            # A handout travels alone, so links to the rest of the book would break.
            cell.source = PAGE_LINK.sub(r"\1", cell.source)
    return notebook


def _unguarded(chapter: Chapter) -> nbformat.NotebookNode:
    notebook = deepcopy(chapter.source)
    for cell in code_cells(notebook):
        cell.source = without_guards(cell.source)
    return notebook


def _is_blank(source: str) -> bool:
    """Say whether all that an answer cell gives to `check` still rests on ``...``."""
    blank: set[str] = set()

    def waits(node: ast.AST) -> bool:
        return any(
            getattr(part, "value", None) is Ellipsis
            or getattr(part, "id", None) in blank
            for part in ast.walk(node)
        )

    for statement in parse(source).body:
        for call in ast.walk(statement):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "check":
                return any(map(waits, call.args[1:2]))
        stored = [
            n
            for n in ast.walk(statement)
            if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
        ]
        names = {getattr(statement, "name", ""), *(name.id for name in stored)}
        blank = (
            blank | names
            if waits(getattr(statement, "value", statement))
            else blank - names
        )
    return "..." in source


def _answers(job: tuple[int, Chapter]) -> list[dict]:
    seed, chapter = job
    unguarded = replace(chapter)
    unguarded.source = _unguarded(chapter)
    found = records(run(unguarded, seed=seed), "exercise")
    return [{"seed": seed, "chapter": chapter.name} | record for record in found]
