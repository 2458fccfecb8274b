"""Takes the guards out of a chapter's code.

An `assert` in a chapter holds its prose to the book's own seed. On other data it would
stop a student for no fault of theirs.
"""

import ast

from IPython.core.inputtransformer2 import TransformerManager


def parse(source: str) -> ast.Module:
    """Parse a cell, which may have IPython's magics, and keep its line numbers."""
    blank_lines = "\n" * (len(source) - len(source.lstrip("\n")))
    return ast.parse(blank_lines + TransformerManager().transform_cell(source))


def without_guards(source: str) -> str:
    """Return a cell without its asserts, or the blocks that hold nothing else."""
    lines: list[str | None] = [*source.split("\n")]
    for parent in ast.walk(parse(source)):
        for field in ("body", "orelse", "finalbody"):
            block = getattr(parent, field, None)
            guards = list(filter(_is_guard, block)) if isinstance(block, list) else []
            for guard in guards:
                span = range(guard.lineno - 1, guard.end_lineno)
                lines[span.start : span.stop] = [None] * len(span)
            needed = not (isinstance(parent, ast.Module) or _is_guard(parent))
            if guards and guards == block and needed:
                lines[guards[0].lineno - 1] = " " * guards[0].col_offset + "pass"
    return "\n".join(line for line in lines if line is not None).strip("\n")


def _is_guard(node: ast.AST) -> bool:
    if isinstance(node, ast.If | ast.For):
        return all(map(_is_guard, node.body + node.orelse))
    return isinstance(node, ast.Assert)
