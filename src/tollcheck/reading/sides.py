"""Who wrote a sheet, and who speaks in a remark: the principal's side, or the processor's or haulier's."""

import re
from collections.abc import Iterable, Sequence

from tollcheck.reading.paper import Figure, Leaf, Sentence, Setting, Side
from tollcheck.reading.tokens import Sort, Token, tags_of

_GENERIC = frozenset(
    "ltd limited gmbh inc llc plc pty pvt company corp group works plant materials processing the and for com net org "
    "example www mail info office services industries trading invented".split()
)


def name_parties(leaves: Sequence[Leaf], setting: Setting, outward: bool | None) -> None:
    """Tag the processor's name wherever it stands, and give each leaf its side. The first leaf is the note itself."""
    main = next((leaf for leaf in leaves if not leaf.age), leaves[0])
    principal = _name_words([setting.principal]) or _letterhead(main)
    processor = (_name_words([setting.processor]) or _addressed(main, outward)) - principal
    if not principal and outward is not None and main.passages:
        heading = [token for token in main.passages[0].tokens if token.text[0].isupper()]
        principal = (_names(heading) | _addressed(main, not outward)) - processor
    principal -= _name_words([setting.processor])
    for leaf in leaves:
        for passage in leaf.passages:
            for sentence in passage.sentences:
                for token in sentence.tokens:
                    word = token.word.removesuffix("'s")
                    if word in processor and not token.tags:
                        token.tags = frozenset({"party", "named_party"})
                    elif word in principal and not token.tags and (setting.principal or token.text[0].isupper()):
                        token.tags = frozenset({"principal"})
                sentence.tags = tags_of(sentence.tokens)
        if leaf is not main or (setting.processor and (leaf.headers or setting.principal)):
            leaf.side = _side(leaf, principal, processor)
    senders = {word for leaf in leaves if leaf.side is Side.OURS for word in _names(leaf.headers.get("from", [])[:2])}
    for leaf in leaves:
        if leaf.side is Side.UNKNOWN and senders & _names(leaf.headers.get("from", [])):
            leaf.side = Side.OURS


def voice_of(sentence: Sentence, said: Token) -> Side:
    """Whose word a figure or a cue is."""
    passage = sentence.passage
    if passage.leaf.side is not Side.OURS:
        return passage.leaf.side
    at = sentence.tokens.index(said)
    before = passage.tokens[: passage.tokens.index(sentence.tokens[0])]
    if sum(token.word == '"' for token in [*before, *sentence.tokens[:at]]) % 2 and (_speaker(before + sentence.tokens[:at]) or any(token.word in ("label", "sticker", "text") for token in [*before, *sentence.tokens[:at]])):
        return Side.THEIRS
    after = sentence.tokens[at + 1 :]
    if side := _attributed(after[: next((n for n, each in enumerate(after) if each.sort is Sort.NUMBER), None)]):
        return side
    if side := _nearest_speaker(sentence.tokens, at):
        return side
    last = passage.sentences[-1]
    changes = sentence.has("correct", "add", "deduct", "reweigh", "cancel")
    if changes and last is not sentence and not last.figures and len(last.tokens) < 7 and (side := _signed(last.tokens)):
        return side
    opening = passage.sentences[0].tokens
    colon = next((position for position, token in enumerate(opening[:12]) if token.word == ":"), 0)
    if passage.sentences[0] is not sentence and _speaker(opening[:colon]) and not sentence.has("ours"):
        return Side.THEIRS
    return Side.OURS


def _speaker(tokens: Sequence[Token]) -> bool:
    return any(token.has("party") for token in tokens)


def _nearest_speaker(tokens: Sequence[Token], at: int) -> Side | None:
    for position in range(at - 1, -1, -1):
        token = tokens[position]
        previous = tokens[position - 1].word if position else ""
        following = tokens[position + 1 : at]
        if token.has("ours", "principal") and token.word not in ("us", "me"):
            # In "they say our net should be ..." the speaker is still they.
            earlier = [each for each in tokens[:position] if each.clause == token.clause]
            if not (_speaker(earlier) and tags_of(earlier) & {"say", "ask"}):
                return Side.OURS
        elif token.has("reweigh") and not _speaker([each for each in tokens[:at] if each.clause == token.clause]):
            if not tags_of(tokens[:position]) & {"say", "ask"} or tokens[position - 1].clause != token.clause:
                return Side.OURS
        elif token.has("party"):
            if position and tokens[position - 1].has("party"):
                continue
            is_heading = position < 3 and any(each.word == ":" for each in following[:5])
            speaks = tags_of([token, *following]) & {"say", "ask"} or is_heading
            owns = token.word.endswith(("'s", "their", "theirs", "his", "her", "your", "yours"))
            is_object = previous in ("to", "for", "with", "sent", "told") or (position and tokens[position - 1].has("to", "from"))
            if previous in ("according to", "per", "as per") or (position and tokens[position - 1].has("say", "ordered")):
                return Side.THEIRS
            is_object = is_object or (previous == "the" and position > 1 and tokens[position - 2].word in ("to", "for", "with"))
            if is_object and not (tags_of(following) & {"say", "ask"} and not tokens[position - 1].has("to")):
                continue
            same_clause = token.clause == tokens[at].clause
            acts = tags_of(following) & {"correct", "reweigh", "scale", "printed", "ordered", "note"}
            is_agent = position < 2 or tokens[position - 1].clause != token.clause or previous in ("the", "by", "that")
            if tags_of(tokens[:position]) & {"accept"} or "accept" in tags_of(tokens[at:]) and not tags_of(tokens) & {"negation", "refuse", "condition"}:
                return Side.UNKNOWN
            if speaks or (same_clause and is_agent and (acts or (owns and tags_of(following) & {"weight", "net", "quantity"}))):
                return Side.THEIRS
            if same_clause and (tags_of([*following, tokens[at]]) & {"weight", "cancel", "add", "deduct"} or owns or acts):
                return Side.UNKNOWN
            if owns and not tags_of(following) & {"ours", "actual", "correct", "reweigh"}:
                return Side.UNKNOWN
    said = next((position for position, token in enumerate(tokens[:at]) if token.has("say", "ask")), None)
    if said and not tags_of(tokens[:said]) & {"note", "scale", "printed", "reweigh", "row", "ticket", "topic"}:
        return Side.UNKNOWN
    return None


def _attributed(after: Sequence[Token]) -> Side | None:
    """A speaker named after the figure: "... according to the driver", "... (Northline)"."""
    for position, token in enumerate(after):
        if token.has("ours", "principal"):
            return None
        if token.has("party") and position:
            previous = after[position - 2 if after[position - 1].word == "the" and position > 1 else position - 1]
            if previous.word in ("according to", "per", "as per", "says", "by", "going by"):
                return Side.THEIRS
            if previous.word in ("-", "(", "/") and len(after) - position < 5:
                return Side.THEIRS
    return None


def _signed(tokens: Sequence[Token]) -> Side | None:
    is_name = not tags_of(tokens) & {"ours", "principal", "say", "to", "from", "pronoun"}
    lower = [token for token in tokens if token.sort is Sort.WORD and token.text.islower() and not token.tags]
    return Side.THEIRS if is_name and _speaker(tokens) and not lower and not tags_of(tokens) & {"accept", "small"} else None


def _name_words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[^\W\d_]{3,}", text.casefold())} - _GENERIC


def _names(tokens: Iterable[Token]) -> set[str]:
    return _name_words(token.word for token in tokens if token.sort is Sort.WORD and not token.tags)


def _letterhead(leaf: Leaf) -> set[str]:
    if sender := leaf.headers.get("from"):
        return _name_words(token.word.partition("@")[2] for token in sender) | _names(sender)
    first = leaf.passages[0].tokens if leaf.passages else []
    end = next((at for at, token in enumerate(first) if token.has("to", "from", "own") or (at and token.opens_cell)), None)
    return _names(token for token in first[:end] if token.text[0].isupper() or token is first[0])


def _addressed(leaf: Leaf, outward: bool | None) -> set[str]:
    """The names that a note's goods go to or come from."""
    leads = ("processor_label", *(("to",) if outward is not False else ()), *(("from",) if not outward else ()))
    names: set[str] = set()
    for passage in leaf.passages:
        tokens = passage.tokens
        for position, token in enumerate(tokens):
            is_agent = token.word == "by" and position and tokens[position - 1].has("unused")
            is_agent = is_agent or (token.word.endswith(" to") and outward is not False)
            if not token.has(*leads) and not is_agent and token.word not in ("->", "→", "resupply"):
                continue
            run = [each for each in tokens[position + 1 : position + 7] if each.word != ":" and not each.has(*leads)]
            run = run[1:] if run and run[0].sort is Sort.NUMBER else run
            end = next(
                (at for at, each in enumerate(run) if each.sort is not Sort.WORD or each.text.islower() or (at and each.opens_cell)),
                None,
            )
            names |= _names(run[:end][:2])
    return names


def _side(leaf: Leaf, principal: set[str], processor: set[str]) -> Side:
    def names(text: str, words: set[str]) -> bool:
        return any(re.search(word if len(word) > 4 else rf"\b{word}\b", text) for word in words)

    body = [token for passage in leaf.passages for token in passage.tokens]
    sender, receiver = (" ".join(token.word for token in leaf.headers.get(name, [])) for name in ("from", "to"))
    if not leaf.headers and not leaf.age:
        head = leaf.passages[0].tokens if leaf.passages else []
        said = [token for at, token in enumerate(head) if not (at and head[at - 1].has("to"))][:4]
        is_theirs = any(token.has("named_party", "haulier") or token.word.endswith("'s") and token.has("party") for token in said)
        is_ours = tags_of(head) & {"principal", "ours"} or tags_of(said) & {"own", "inward", "outward", "moved"}
        return Side.THEIRS if is_theirs and not is_ours and not tags_of(head) & {"say", "ask"} else Side.OURS
    domain = " ".join(re.findall(r"@([\w.-]+)", sender))
    if names(sender, principal) and not names(domain or sender, processor):
        return Side.OURS
    if names(sender, processor) or re.search("haul|transport|logistics|freight|trucking|carrier|driver", domain or sender):
        return Side.THEIRS
    signature = [token for passage in leaf.passages[-2:] if len(passage.tokens) < 9 for token in passage.tokens]
    if _signed(signature[-5:]) and tags_of(signature[-5:]) & {"named_party", "party"} and len(leaf.passages) > 1:
        return Side.THEIRS
    domains = [set(re.findall(r"@([\w.-]+)", text)) for text in (sender, receiver)]
    if names(receiver, processor) or (domains[0] and domains[0] == domains[1]) or "principal" in tags_of(signature):
        return Side.OURS
    if any(token.word in ("your", "yours") for token in body) and ("ask" in tags_of(body) or (leaf.age and not sender and "correct" in tags_of(body) and "ourselves" in tags_of(body) and "wrong" not in tags_of(body))):
        return Side.THEIRS
    if names(receiver, principal) and any(token.word == "your" for token in leaf.headers.get("subject", [])):
        return Side.THEIRS
    if domains[0] and names(receiver, principal):
        return Side.UNKNOWN
    is_stores = any(token.has("ours") and not token.has("ourselves") for token in [*leaf.headers.get("from", []), *signature])
    is_stores = is_stores or bool(processor and re.search("stores|goods.?in|warehouse|stock", sender))
    is_someone = bool(sender and processor) and not leaf.age and ("ask" not in tags_of(body) or "named_party" in tags_of(body))
    return Side.OURS if is_stores or is_someone or not (leaf.age or sender) else Side.UNKNOWN
