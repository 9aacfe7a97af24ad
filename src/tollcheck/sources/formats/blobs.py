"""The bytes of a file or an attachment."""

from pathlib import Path

from msgspec import Struct

from tollcheck.core.errors import InputError

MAX_BYTES = 200_000_000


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


def read_blob(path: Path) -> Blob:
    try:
        if not path.is_file():
            raise InputError(str(path), "there is no such file", "Check the path.")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(str(path), f"the file is over {MAX_BYTES // 10**6} MB", "Split it into smaller files.")
        return Blob(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(str(path), f"the file cannot be opened: {error.strerror}", "Check its permissions.") from error
