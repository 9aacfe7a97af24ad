"""The lines of one note to a settled quantity, or to a hold with its reason."""

import re
from collections.abc import Container, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property

from msgspec.structs import replace

from tollcheck.core.identifiers import identity
from tollcheck.core.places import Document, Line
from tollcheck.core.readings import Held, Note, Reason
from tollcheck.core.records import Alias, Contract
from tollcheck.reading.beside import after_remark, beside_export
from tollcheck.reading.filing import file_notes
from tollcheck.reading.layout.mail import is_mail
from tollcheck.reading.paper import Setting
from tollcheck.reading.references import Index
from tollcheck.reading.replay import Replayer
from tollcheck.reading.tokens import has, says, tokenise
from tollcheck.reading.vocabulary import vocabulary

_SENDS_A_CHANGE = re.compile(r"^(?=.*attach).*\b(?:correct|revis|amend|replac|supersed|new\b)", re.I)


class Reader:
    """It is told the booked references and batches, and how the contract measures; never a booked quantity."""

    def __init__(
        self,
        contract: Contract,
        refs: Iterable[str],
        batch_ids: Iterable[str],
        principal: str,
        processor: str,
        aliases: Sequence[Alias] = (),
    ) -> None:
        words = vocabulary(contract.words)
        self._setting = Setting(contract.measure, words, Index(refs), Index(batch_ids), principal, processor, aliases)

    def read(
        self, documents: Sequence[Document], exported: Mapping[str, Note], unread: Container[str] = ()
    ) -> tuple[dict[str, Note], list[Line]]:
        """Every note, keyed by the identity of its reference, and the first line of each paper that has none.

        `unread` are the files of which some part could not be read.
        """
        (filing, setting), notes = file_notes(documents, self._setting), dict(exported)
        read = Replayer(setting).read
        for ref, filed in filing.notes.items():
            note = beside_export(read(filed), filed, exported[ref], setting) if ref in exported else read(filed)
            notes[ref] = _unless_a_change_was_lost(note, unread) if unread else note
        return notes, filing.untied

    def after_remark(self, quantity: Decimal, gross: Decimal | None, remark: str) -> Decimal | Held:
        return after_remark(quantity, gross, remark, self._setting)

    @cached_property
    def booked_as(self) -> Mapping[str, str]:
        """The booked reference that each alias stands for, by their identities."""
        return {
            identity(note): identity(booked) for booked, note in self._setting.aliases if booked in self._setting.refs
        }

    def names_a_reference(self, lines: Iterable[Line]) -> bool:
        return any(self._setting.refs.find(line.text) for line in lines)

    def batches_in(self, cell: str) -> frozenset[str]:
        return frozenset(identity(each.identifier) for each in self._setting.batches.find(f"batch {cell}"))

    def names_packaging(self, item: str) -> bool:
        """`Euro pallets` and `QC sample` do. `Resin on pallets` and `Pallet of resin` do not."""
        tokens = tokenise(Line("", 0, item.replace("-", " ").replace("_", " ")), self._setting.words)
        words = [token for token in tokens if token.is_word]
        if says(words, "on in of with") or any(token.is_number for token in tokens[1:] if has(words, "container")):
            return has(words, "sample uncharged")
        return has(words, "sample uncharged") or has([*words[:1], *words[-1:]], "packaging carrier")

    is_mail = staticmethod(is_mail)


def _unless_a_change_was_lost(note: Note, unread: Container[str]) -> Note:
    lost = [line for line in note.lines if line.file in unread and _SENDS_A_CHANGE.search(line.text)]
    held = Held(Reason.DAMAGED, tuple(lost), detail="a change may be in an attachment that was not read")
    return replace(note, reading=held, accepted=None) if lost else note
