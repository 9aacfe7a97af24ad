"""Who the two parties are, and which of them wrote each sheet or message."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import takewhile

from tollcheck.reading.paper import Leaf, Setting, Side
from tollcheck.reading.remarks.voices import is_their_signature
from tollcheck.reading.tokens import Token, has, listed, says, tags_of

_GENERIC = listed(
    "ltd limited gmbh inc llc plc pty pvt company corp group works plant materials processing the and for com net org"
    " example www mail info office services industries trading invented"
)
_HAULIER = re.compile("haul|transport|logistics|freight|trucking|carrier|driver")
_STORES = re.compile("stores|goods.?in|warehouse|stock")


def name_parties(leaves: Sequence[Leaf], setting: Setting, outward: bool | None) -> None:
    """Tag each party's name wherever it stands, and give each leaf its side."""
    main = next((leaf for leaf in leaves if not leaf.age), leaves[0])
    principal, processor = _parties(main, setting, outward)
    for leaf in leaves:
        for token in (token for token in leaf.tokens if not token.tags):
            word = token.word.removesuffix("'s")
            if word in processor:
                token.tags = frozenset({"party", "named_party"})
            elif word in principal and (setting.principal or token.text[0].isupper()):
                token.tags = frozenset({"principal"})
        for sentence in leaf.sentences:
            sentence.tags = tags_of(sentence.tokens)
        if leaf is not main or (setting.processor and (leaf.headers or setting.principal)):
            leaf.side = _side_of_mail(leaf, principal, processor) if leaf.headers or leaf.age else _side_of_sheet(leaf)
    senders = {word for leaf in leaves if leaf.side is Side.OURS for word in _names(leaf.headers.get("from", [])[:2])}
    for leaf in leaves:
        if leaf.side is Side.UNKNOWN and senders & _names(
            leaf.headers.get("from") or takewhile(lambda each: each.word != ":", leaf.tokens[:6])
        ):
            leaf.side = Side.OURS


def names_that_bear_on(text: str, setting: Setting) -> Hashable:
    """All that the parties' names can do to the reading of a text in small letters, if it is no mail."""
    principal, processor = _name_words([setting.principal]), _name_words([setting.processor])
    are_given = tuple(map(bool, (setting.principal, setting.processor, principal, processor, principal - processor)))
    return are_given, tuple(frozenset(word for word in words if word in text) for words in (principal, processor))


def _parties(main: Leaf, setting: Setting, outward: bool | None) -> tuple[set[str], set[str]]:
    """The words of each party's name: the contract's, or else those of the letterhead and the addressee."""
    named = _name_words([setting.processor])
    principal = (_name_words([setting.principal]) or _letterhead(main)) - named
    processor = (named or _addressed(main, outward)) - principal
    if not principal and outward is not None:
        heading = [token for token in main.passages[0].tokens if token.text[0].isupper()]
        principal = (_names(heading) | _addressed(main, not outward)) - processor
    return principal, processor


def _name_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W\d_]{3,}", text.casefold())} - _GENERIC


def _names(tokens: Iterable[Token]) -> set[str]:
    return _name_words(token.word for token in tokens if token.is_unknown)


def _letterhead(leaf: Leaf) -> set[str]:
    if sender := leaf.headers.get("from"):
        return _name_words(token.word.partition("@")[2] for token in sender) | _names(sender)
    first = leaf.passages[0].tokens
    name = takewhile(lambda token: not token.has("to from own") and (token is first[0] or not token.opens_cell), first)
    return _names(token for token in name if token.text[0].isupper() or token is first[0])


def _addressed(leaf: Leaf, outward: bool | None) -> set[str]:
    """The names that a note's goods go to or come from."""
    leads = {True: "processor_label to", False: "processor_label from", None: "processor_label to from"}[outward]
    names: set[str] = set()
    for tokens in (passage.tokens for passage in leaf.passages):
        for position, token in enumerate(tokens):
            is_agent = token.word == "by" and has(tokens[position - 1 : position], "unused")
            is_arrow = token.says("-> → resupply") or (token.word.endswith(" to") and outward is not False)
            if token.has(leads) or is_agent or is_arrow:
                names |= _name_in(
                    [each for each in tokens[position + 1 : position + 7] if each.word != ":" and not each.has(leads)]
                )
    return names


def _name_in(tokens: list[Token]) -> set[str]:
    tokens = tokens[1:] if tokens and tokens[0].is_number else tokens
    name = takewhile(
        lambda each: each.is_word and not each.text.islower() and (each is tokens[0] or not each.opens_cell), tokens[:2]
    )
    return _names(name)


def _side_of_sheet(leaf: Leaf) -> Side:
    head = leaf.passages[0].tokens
    opening = [token for at, token in enumerate(head) if not has(head[at - 1 : at], "to")][:4]
    is_theirs = any(
        token.has("named_party haulier") or (token.has("party") and token.word.endswith("'s")) for token in opening
    )
    is_ours = has(head, "principal ours say ask") or has(opening, "own inward outward moved")
    return Side.THEIRS if is_theirs and not is_ours else Side.OURS


def _side_of_mail(leaf: Leaf, principal: set[str], processor: set[str]) -> Side:
    def names(text: str, words: set[str]) -> bool:
        return any(re.search(word if len(word) > 4 else rf"\b{word}\b", text) for word in words)

    sender, receiver = (" ".join(token.word for token in leaf.headers.get(name, [])) for name in ("from", "to"))
    domain, their_domain = (" ".join(re.findall(r"@([\w.-]+)", text)) for text in (sender, receiver))
    body = leaf.tokens
    signature = [token for passage in leaf.passages[-2:] if len(passage.tokens) < 9 for token in passage.tokens]
    if names(sender, principal) and not names(domain or sender, processor):
        return Side.OURS
    is_signed = len(leaf.passages) > 1 and is_their_signature(signature[-5:])
    if names(sender, processor) or _HAULIER.search(domain or sender) or is_signed:
        return Side.THEIRS
    if names(receiver, processor) or (domain and domain == their_domain) or has(signature, "principal"):
        return Side.OURS
    if _is_written_to_us(leaf, sender) or (
        names(receiver, principal) and says(leaf.headers.get("subject", []), "your")
    ):
        return Side.THEIRS
    if domain and names(receiver, principal):
        return Side.UNKNOWN
    is_stores = any(
        each.has("ours") and not each.has("ourselves") for each in [*leaf.headers.get("from", []), *signature]
    )
    is_stores = is_stores or bool(processor and _STORES.search(sender))
    # Once the processor's name is known, a sender who has another is taken for the principal's, unless asking.
    is_another = bool(sender and processor) and not leaf.age and (has(body, "named_party") or not has(body, "ask"))
    return Side.OURS if is_stores or is_another or not (leaf.age or sender) else Side.UNKNOWN


def _is_written_to_us(leaf: Leaf, sender: str) -> bool:
    """Whether a message asks for "your" note to be changed."""
    body = leaf.tokens
    is_unsigned_demand = bool(leaf.age) and not sender and has(body, "correct") and has(body, "ourselves")
    return says(body, "your yours") and (has(body, "ask") or (is_unsigned_demand and not has(body, "wrong")))
