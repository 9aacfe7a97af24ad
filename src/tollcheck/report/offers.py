"""What the finder offers, for a query or for a missing note."""

import json
from collections.abc import Sequence

from tollcheck.core.errors import InputError
from tollcheck.finder.offers import Offer
from tollcheck.report.wording import printable, quoted, shortened


def offers_as_text(offers: Sequence[Offer]) -> str:
    lines = [
        line
        for rank, offer in enumerate(offers, 1)
        for line in (f"{rank:>2}. {quoted(offer.line)}", f"    {'; '.join(offer.reasons)}")
    ]
    return printable(lines or ["Nothing was found."])


def offers_as_json(path: str, offers: Sequence[Offer], unread: Sequence[InputError]) -> str:
    def offered(offer: Offer) -> dict[str, object]:
        line = offer.line
        where = {"attachment": line.part, "sheet": line.sheet, "page": line.page}
        found = {"file": line.file, "line": line.number, "excerpt": shortened(line.text), "reasons": offer.reasons}
        return found | {key: at for key, at in where.items() if at}

    document = {
        "offers": [offered(offer) for offer in offers],
        "path": path,
        "unread": [{"file": error.file, "cause": error.cause} for error in unread],
        "format_version": 1,
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"
