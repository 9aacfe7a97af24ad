"""Write a new file whole, or not at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tollcheck.core.errors import InputError


def save_new(path: Path, data: bytes) -> None:
    """It never writes over a file, which might be an input."""
    try:
        if path.exists():
            raise InputError(str(path), "this file is already there", "Name a new file; nothing was written.")
        with TemporaryDirectory(prefix=".tollcheck-", dir=path.parent) as beside:
            Path(beside, "export").write_bytes(data)
            Path(beside, "export").rename(path)
    except OSError as error:
        raise InputError(str(path), f"the file cannot be written: {error.strerror}", "Name another.") from error
