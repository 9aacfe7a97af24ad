"""The vendor's own name, which a claim may use without a receipt for it."""

import re
from collections.abc import Sequence

from tollcheck.dossier.detector.numbers import numbers_in
from tollcheck.dossier.detector.vocabulary import WORDS, pattern, plain
from tollcheck.dossier.urls import host_of

_LEGAL_FORM = pattern(WORDS["names"]["legal_forms"])
_AS_A_PLACE = r"(?<!\bin )(?<!\bnear )"


def own_words(vendor: str) -> list[str]:
    words = [plain(each) for each in re.split(r"[\s,&-]+", vendor) if plain(each)]
    return [each for each in words if not _LEGAL_FORM.fullmatch(each)] or words


def own_name(vendor: str, domains: Sequence[str]) -> re.Pattern[str]:
    """Any run of its words, its initials and its domains. One word alone may be the town that it is named after."""
    words = [re.escape(each) for each in re.findall(r"[^\W_]+", vendor)][:12]
    runs = [
        r"(?:\W{0,3}| and )".join(words[at : at + n])
        for n in range(len(words), 1, -1)
        for at in range(len(words) - n + 1)
    ]
    single = [each for each in words if len(each) > 1 and not any(numbers_in(each))]
    alone = [rf"{_AS_A_PLACE}(?=(?-i:[^a-z])){each}|{each}(?='s)" for each in single] if len(words) > 1 else words
    initials = "".join(each[0] for each in own_words(vendor)).upper()
    forms = [*(rf"(?:www\.)?{re.escape(host_of(each))}" for each in domains if host_of(each)), *runs, *alone]
    forms += [f"(?-i:{re.escape(initials)})"] * (len(initials) > 2)
    legal = r"(?:,? (?:Ltd|Limited|plc|LLC|Inc|GmbH|Co|Corp)\b)?"
    return re.compile(rf"(?<!\w)(?:{'|'.join(forms) or '(?!)'}){legal}(?:'s)?(?!\w)", re.I)
