"""Which stored period a statement is: the one of its processor that has its id."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from tollcheck.core.identifiers import identity
from tollcheck.months import Month
from tollcheck.store.bundles import Bundle, storable
from tollcheck.store.versions import UPLOAD, Heading, Version

_UNNAMED = "folder:"


def account_of(month: Month, path: Path | None) -> str:
    """A processor with no name goes by the name of the folder that its periods lie in. An upload has none."""
    if month.processor:
        return f"name:{identity(month.processor)}"
    return _UNNAMED + (ascii(path.resolve().parent.name) if path else "")


def heading_of(month: Month, bundle: Bundle, path: Path | None) -> Heading:
    statement = month.paperwork.statement
    return Heading(
        statement_id=statement.statement_id,
        account=account_of(month, path),
        processor=month.processor,
        statement_sha256=sha256(bundle.files[statement.file]).hexdigest(),
        origin=storable(str(path.absolute())) if path else UPLOAD,
    )


def path_of(month: Month) -> Path:
    """The period folder or packet that a period was read from."""
    file = Path(month.paperwork.statement.file)
    return file.parent if file.stem.casefold() == "statement" else file


def stored_as(month: Month, periods: Sequence[Version]) -> Version | None:
    """For a period on disk. If either names no processor, it may have been uploaded, or moved, or named since."""
    statement, account = month.paperwork.statement, account_of(month, path_of(month))
    same_id = [each for each in periods if each.statement_id == statement.statement_id]
    unnamed = [each for each in same_id if not (each.processor and month.processor)]
    return next((each for each in same_id if each.account == account), unnamed[0] if len(unnamed) == 1 else None)
