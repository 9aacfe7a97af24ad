"""Files and folders that appear whole or not at all. Text is written as UTF-8, with its line endings as they are."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tollcheck.core.errors import InputError

Content = str | bytes


@contextmanager
def writing(path: Path, what: str = "file") -> Iterator[None]:
    """A failure of the disk becomes a refusal that names the path."""
    try:
        yield
    except OSError as error:
        cause = f"the {what} cannot be written: {error.strerror or error}"
        raise InputError(str(path), cause, "Check its path and permissions, or name another.") from error


def is_within(path: Path, folder: Path) -> bool:
    """After following links. Unlike `Path.resolve`, it does not raise on a loop of them."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def write_new(path: Path, content: Content) -> None:
    """It never writes over a file, which might be an input."""
    with writing(path):
        if path.exists():
            raise InputError(str(path), "this file is already there", "Name a new file; nothing was written.")
        _put(path.parent, {path: content})


def write_over(path: Path, content: Content) -> None:
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        _put(path.parent, {path: content})


def write_into(folder: Path, files: Mapping[str, Content]) -> None:
    """The folder's other files stay."""
    with writing(folder, "folder"):
        folder.mkdir(parents=True, exist_ok=True)
        for name in files:
            (folder / name).parent.mkdir(exist_ok=True)
        _put(folder, {folder / name: content for name, content in files.items()})


def check_is_new(folder: Path) -> None:
    """An empty folder is as good as none."""
    with writing(folder, "folder"):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            cause = "this folder is already there, and not empty" if folder.is_dir() else "this file is already there"
            raise InputError(str(folder), cause, "Name a new folder; nothing was written.")


def write_new_folder(folder: Path, files: Mapping[str, Content]) -> None:
    check_is_new(folder)
    with writing(folder, "folder"):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with _aside(folder.parent) as aside:
            new = aside / "new"
            for name, content in files.items():
                if not is_within(new / name, new):
                    raise InputError(name, "the name leads out of its folder", "Rename the file.")
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                _write(new / name, content)
            if folder.exists():
                folder.rmdir()
            new.rename(folder)


def _put(folder: Path, files: Mapping[Path, Content]) -> None:
    """Every file is written aside before any is put in its place."""
    with _aside(folder) as aside:
        for number, content in enumerate(files.values()):
            _write(aside / str(number), content)
        for number, path in enumerate(files):
            (aside / str(number)).replace(path)


@contextmanager
def _aside(folder: Path) -> Iterator[Path]:
    """On the same disk as the folder, so that a rename is one step."""
    with TemporaryDirectory(prefix=".tollcheck-", dir=folder) as name:
        yield Path(name)


def _write(path: Path, content: Content) -> None:
    path.write_bytes(content.encode() if isinstance(content, str) else content)
