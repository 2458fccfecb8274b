"""Builds the static site, and makes copies of the book."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import yaml
from filelock import FileLock

from ..paths import packaged_book
from .chapters import LIBRARY, Chapter, digest, files_under, find_chapters
from .outputs import run_chapters

FOLDERS = ("book", "notebooks", "data")
SETTINGS = ("_config.yml", "_toc.yml")


def new_book(folder: Path) -> None:
    """Copy the book's sources into a new or empty folder."""
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty; choose a new folder")
    source = packaged_book()
    for file in _sources(source):
        copy = folder / file.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def build_site(book: Path, only: Sequence[str] = ()) -> Path:
    """Build the site in `_build/html`, or some chapters in `_build/preview`.

    Returns the front page. Sphinx starts afresh whenever anything has changed, since
    an incremental build forgets its warnings; a failure leaves the last site as it was.
    """
    book = book.resolve()
    chapters = find_chapters(book, only)
    _check_settings(book / "_config.yml")
    run_chapters(chapters)
    site = book / "_build" / ("preview" if only else "html")
    results = [(c.name, c.can_run and c.fingerprint) for c in chapters]
    stamp = site / f".built-{digest([*_sources(book), *files_under(LIBRARY)], results)}"
    with FileLock(site.with_suffix(".lock")):
        if not stamp.exists():
            draft = site.with_suffix(".partial")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            contents = book / "_toc.yml"
            if only:
                contents = draft / "_toc.yml"
                contents.write_text(_contents_of(chapters))
            _run_sphinx(book, contents, draft / "html")
            (draft / "html" / stamp.name).touch()
            if site.exists():
                site.rename(draft / "outdated")
            (draft / "html").rename(site)
            shutil.rmtree(draft)
    return site / "index.html"


def _check_settings(path: Path) -> None:
    try:
        yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise ValueError(
            f"{path} cannot be read; a title with a colon needs quotes. {error}"
        ) from None


def _run_sphinx(book: Path, contents: Path, site: Path) -> None:
    from jupyter_book.sphinx import build_sphinx

    print("writing the pages", flush=True)
    failed = build_sphinx(
        book,
        site,
        noconfig=True,
        path_config=book / "_config.yml",
        confoverrides={
            "external_toc_path": contents.as_posix(),
            "latex_individualpages": False,
            "nitpicky": True,
        },
        quiet=True,
        warningiserror=True,
        keep_going=True,
    )
    if failed:
        raise ValueError("the site was not built, for the warnings or errors above")


def _contents_of(chapters: Sequence[Chapter]) -> str:
    first, *others = (f"notebooks/{chapter.name}" for chapter in chapters)
    return f"root: {first}\n" + (
        f"entries: {[{'file': p} for p in others]}" if others else ""
    )


def _sources(book: Path) -> list[Path]:
    settings = [book / name for name in SETTINGS]
    return settings + files_under(*(book / name for name in FOLDERS))
