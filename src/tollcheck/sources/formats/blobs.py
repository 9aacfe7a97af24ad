"""The bytes of a file or an attachment."""

from pathlib import Path
from stat import S_ISREG

from msgspec import Struct

from tollcheck.core.errors import InputError
from tollcheck.core.limits import MAX_FILE_BYTES


class Blob(Struct, frozen=True):
    """`part` names an attachment within the file."""

    file: str
    data: bytes
    part: str = ""

    @property
    def name(self) -> str:
        return f"{self.file}, {self.part}" if self.part else self.file

    def error(self, cause: str, remedy: str) -> InputError:
        return InputError(self.file, f"attachment {self.part}: {cause}" if self.part else cause, remedy)


def read_blob(path: Path, *, first: int | None = None) -> Blob:
    """The whole file, or only its `first` bytes."""
    name = str(path)
    try:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise InputError(name, "this is a folder, pipe or device, and no file", "Check the path.")
        if first is None and status.st_size > MAX_FILE_BYTES:
            raise InputError(name, MAX_FILE_BYTES.cause, "Split it into smaller files.")
        with path.open("rb", buffering=0) as file:
            return Blob(name, file.readall() if first is None else file.read(first))
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise InputError(name, "there is no such file", "Check the path.") from error
    except OSError as error:
        raise InputError(name, f"the file cannot be opened: {error.strerror}", "Check its permissions.") from error
