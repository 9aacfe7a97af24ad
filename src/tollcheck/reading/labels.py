"""What the words beside a figure say that it is, and which figures are one weight in two units."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from tollcheck.core.quantities import WEIGHTS
from tollcheck.core.records import Measure
from tollcheck.reading.figures import is_plausible
from tollcheck.reading.paper import MATERIAL, Figure, Role, Sentence
from tollcheck.reading.subjects import PACKING_WORDS
from tollcheck.reading.tokens import Sort, Token, tags_of

_NAMING = frozenset(
    {"net", "gross", "tare", "weighing", "total", "subtotal", "carried", "running", "packaging", "sample"}
    | {"ordered", "stock", "limit", "elsewhere", "carrier", "uncharged"}
)
_PREFIXES = ("net", "gross", "tare", "weighing", "total", "carried")
_LINKS = {"(", "[", "=", "/", ",", "-", ":", "or", "->", "→", "=>"}


def label_figures(sentence: Sentence, measure: Measure) -> None:
    for figure in sentence.figures:
        tokens = _label(figure)
        figure.label = tags_of(tokens)
        figure.role = _role(figure, tokens)
    weights = [figure for figure in sentence.figures if not figure.is_count]
    _label_in_turn(weights)
    for earlier, figure in pairwise(weights):
        if figure.role in (Role.NONE, Role.LISTED, Role.TOTAL, Role.QUANTITY):
            figure.role = _role_after(earlier, figure)
    _pair_equivalents(sentence, measure)
    if any(each.role in (Role.NET, Role.TOTAL) and "net" in tags_of(each.token.heading) for each in weights):
        for figure in weights:
            if figure.role in (Role.LISTED, Role.QUANTITY, Role.TOTAL) and "net" not in tags_of(figure.token.heading):
                figure.role = Role.ASIDE


def _label_in_turn(weights: Sequence[Figure]) -> None:
    """`gross/net: 758 / 736 kg` gives its labels first, and then its figures in the same order."""
    roles = {"gross": Role.GROSS, "tare": Role.TARE, "net": Role.NET}
    before = weights[0].before(whole=True) if len(weights) > 1 else []
    named = [roles[tag] for token in before for tag in roles if token.has(tag)]
    if len(set(named)) == len(named) == len(weights) and all(each.before(whole=True)[0].word == "/" for each in weights[1:] if each.before(whole=True)):
        for figure, role in zip(weights, named, strict=True):
            figure.role = role


def _role_after(earlier: Figure, figure: Figure) -> Role:
    """The role of an unlabelled figure that goes on from the one before it."""
    if earlier.role is Role.EACH:
        named = [token for token in figure.sentence.tokens[: earlier.first] if token.word not in ("packing", "packaging")]
        counted = tags_of(named[-3:]) & {"carrier"} and earlier.value < 60
        packing = tags_of(named[-8:]) & {"tare", "packaging"}
        if (packing or counted) and not figure.label & {"material", "moved"}:
            return Role.TARE if "tare" in packing else Role.PACKAGING
        return Role.QUANTITY if figure.role is Role.NONE else figure.role
    between = {token.word for token in figure.before(whole=True)}
    if between and between <= {"to", "not", ",", "->", "instead of", "e", "d", "=", "now", "/", "later", "revised", "changed", "amended"} and not figure.token.heading:
        return earlier.role if earlier.role not in (*MATERIAL, Role.NONE) else figure.role
    return figure.role


def _label(figure: Figure) -> list[Token]:
    """The words that name a figure: those of its clause, and failing them the nearest others."""
    sentence = figure.sentence
    before, after = figure.before(), figure.after()
    inside = sentence.tokens[figure.first + 1 : figure.last + 1]
    inside = [token for token in inside if token.has("net")]
    mates = [each for each in sentence.figures if each.token.clause == figure.token.clause and not each.is_count]
    if len(mates) > 1 and figure in mates:
        # Labels stand either all before their figures or all after them.
        if tags_of(mates[0].before()).intersection(_PREFIXES) and not tags_of(mates[-1].after()[:1]).intersection(_PREFIXES):
            after = [] if figure is not mates[-1] and not sentence.is_prose else _up_to_label(after, figure is mates[-1])
        elif figure is not mates[0] and before and before[0].has(*_PREFIXES, "each"):
            before = before[1:]
    if not sentence.is_prose and before and before[0].has("excluding") and tags_of(figure.before(whole=True)) & PACKING_WORDS:
        return [token for token in figure.before(whole=True) if token.has(*PACKING_WORDS)]
    if sentence.is_prose:
        subject = [token for token in before[:-7] if token.has("tare", "gross", "ordered")] if not tags_of(before[-7:]) & _NAMING else []
        before, after = [*subject, *before[-7:]], after[:5]
    label = [*before, *inside, *after]
    if figure.token.heading:
        return [*label, *figure.token.heading, *_row_label(figure)]
    sentences = sentence.passage.sentences
    if sentence is not sentences[0] and not tags_of(sentence.tokens) & {*_NAMING, "weight", "quantity", "printed"}:
        # In "The gross is wrong. It should be 40920 kg", the subject is in the sentence before.
        above = sentences[sentences.index(sentence) - 1]
        if len(above.tags & {"gross", "tare", "net", "total"}) == 1 and not above.figures:
            label += [token for token in above.tokens if token.has("gross", "tare")]
    if sentence.is_prose:
        # A figure that stands alone in brackets or after a comma belongs to the words before it.
        is_alone = not any(token.sort is Sort.WORD and not token.has("hedge") and token.word != "at" for token in label)
        is_alone = is_alone or (not tags_of(label) & {*_NAMING, "weight", "moved"} and bool(before) and before[-1].word in ("was", "really", "is", "actually"))
        earlier = figure.before(whole=True)
        if is_alone and not before[1:]:
            return [*earlier[-4:], *label]
        named = [token for token in earlier if token.has("gross", "tare", "net")]
        is_unnamed = is_alone or (len(named) == 1 and not tags_of(label) & {*_NAMING, "weight", "moved", "quantity"} and figure is sentence.figures[0])
        return [*(token for token in named if not token.has("net")), *label] if is_unnamed else label
    weights = [each for each in sentence.figures if not each.is_count]
    start = max((each.last + 1 for each in weights if each.last < figure.first), default=0)
    taken = sentence.tokens[start - 1].clause if start else -1
    earlier = [token for token in sentence.tokens[start : figure.first] if taken < token.clause < figure.token.clause]
    for _, clause in groupby(reversed(earlier), key=lambda token: token.clause):
        if start and tags_of(label) & _NAMING:
            break
        tokens = list(clause)
        if "equivalent" in tags_of(label):
            break
        if "net" in tags_of(label) and all(token.sort is Sort.NUMBER for token in tokens):
            label += [token for token in earlier if token.has("total")]
            break
        if not tags_of(label) & {"net", "gross", "tare", "total", "weighing"} or _is_row_label(tokens, label):
            label += tokens
    if not any(each.first > figure.last for each in weights) and not tags_of(label) & _NAMING:
        label += [token for token in figure.after(whole=True)[:6] if token.has("net", "gross", "tare", "each", "carried")]
    return label


def _is_row_label(clause: Sequence[Token], label: Sequence[Token]) -> bool:
    """Whether an earlier cell still says what a labelled figure weighs, as in `PALLETS   220 kg net`."""
    is_number = any(token.sort in (Sort.NUMBER, Sort.CODE) for token in clause)
    naming = tags_of(clause) & {"packaging", "carrier", "sample", "total", "carried", "stock", "ordered", "subtotal"}
    return bool(naming) and not is_number and not tags_of(label) & {"gross", "tare"}


def _up_to_label(tokens: list[Token], is_last: bool) -> list[Token]:
    return tokens if is_last else [token for token in tokens[:3] if not token.has(*_PREFIXES)]


def _row_label(figure: Figure) -> list[Token]:
    return [
        token
        for token in figure.sentence.tokens
        if token.sort is Sort.WORD
        and token.clause != figure.token.clause
        and (token.has("total", "subtotal", "carried", "sample", "gross", "tare", "net", "weighing") or _describes(token, figure))
        and not any(each.token.clause == token.clause for each in figure.sentence.figures)
    ]


def _describes(token: Token, figure: Figure) -> bool:
    """Whether a word is in its row's description, and not in a column for how the goods are packed."""
    heading = tags_of(token.heading)
    is_described = any(each.sort is Sort.WORD and not each.tags for each in figure.sentence.tokens[: figure.first])
    packed = heading & {"packaging", "container", "carrier", "unit_label", "kind_label"} and token.clause
    return not packed and (token.start < figure.token.start or (token.has("packaging", "carrier") and not is_described))


def _role(figure: Figure, label: Sequence[Token]) -> Role:
    tags, sentence = figure.label, figure.sentence
    own = tags_of([*figure.before()[-3:], *figure.after()[:2]])
    alone = sum(not each.is_count for each in sentence.figures) == 1 or bool(sentence.passage.table)
    if "uncharged" in tags or (sentence.has("uncharged") and alone) or _next_clause_has(figure, "uncharged"):
        return Role.UNCHARGED
    if _is_each(figure):
        return Role.EACH
    following = [token.word for token in figure.after()[:1]]
    if following in (["full"], ["empty"]) and not tags & {"carrier", "container", "net"}:
        return Role.TARE if following == ["empty"] else Role.GROSS
    if "vehicle" in tags_of(sentence.tokens) and "net" not in tags and not sentence.passage.table:
        words = {token.word for token in label}
        if words & {"empty", "full", "loaded"} and (tags & {"vehicle"} or "empty" in words) and not tags & PACKING_WORDS - {"packaging"}:
            if "empty" in words or (not sentence.is_prose and sentence.tokens[0].has("vehicle")):
                return Role.TARE if "empty" in words else Role.GROSS
    if "tare" in tags and not ("net" in own and "tare" not in own) and not _excludes(label):
        return Role.TARE
    if any(token.word in ("max", "maximum", "permitted") or (token.word == "payload" and "vehicle" in tags) for token in label):
        return Role.ASIDE
    if "gross" in tags and not ("net" in own and "gross" not in own):
        return Role.GROSS
    if "weighing" in tags and "net" not in tags:
        return Role.WEIGHING
    is_sample = any(token.has("sample") and (token.word not in ("qc", "lab", "laboratory") or figure.value < 50) for token in label)
    if is_sample and not ("net" in own and tags & {"material", "moved"}) and not _excludes(label):
        return Role.SAMPLE
    if "including" in tags and tags & {"packaging", "carrier", "container"} and _includes_packaging(figure):
        return Role.GROSS
    if _is_packaging(figure, label):
        return Role.PACKAGING
    is_so_far = tags & {"net", "moved"} and any(token.word == "so far" for token in label)
    if tags & {"carried", "running"} and "elsewhere" not in tags and not is_so_far:
        return Role.CARRIED
    if _is_aside(figure, label):
        return Role.ASIDE
    if "subtotal" in tags:
        return Role.SUBTOTAL
    if "total" in tags and not ("total" in tags_of(figure.token.heading) and "total" not in sentence.tags):
        return Role.TOTAL
    if "net" in tags:
        return Role.NET
    if "excluding" in tags and tags & {*PACKING_WORDS, "vehicle"} and not tags_of(figure.before()[-2:]) & {"excluding"}:
        return Role.NET
    if tags & {"weight", "quantity", "moved", "total", "equivalent", "actual", "material"}:
        return Role.QUANTITY
    described = any(token.sort in (Sort.WORD, Sort.CODE) for token in [*label, *figure.after(whole=True)])
    return Role.LISTED if described and figure.unit and not sentence.is_prose else Role.NONE


def _next_clause_has(figure: Figure, tag: str) -> bool:
    following = figure.after(whole=True)
    is_last = not any(each.first > figure.last and not each.is_count for each in figure.sentence.figures)
    return tag in tags_of(following) and (is_last or following[0].word == "(")


def _excludes(label: Sequence[Token]) -> bool:
    return "net" in tags_of(label) and any(token.has("excluding") or token.word in ("after", "less") for token in label)


def _includes_packaging(figure: Figure) -> bool:
    """`410 kg incl. drums` is a gross weight; `incl. 30 kg of drums` is the drums'."""
    tokens = [*figure.token.heading, *figure.before(), *figure.after()]
    at = next((position for position, token in enumerate(tokens) if token.has("including")), len(tokens))
    packed = any(token.has("packaging", "carrier", "container") for token in tokens[at + 1 : at + 4])
    is_object = figure.before()[-1:] == tokens[at : at + 1]
    return packed and not is_object and not any(token.has("negation") for token in tokens[max(0, at - 2) : at])


def _is_each(figure: Figure) -> bool:
    if figure.is_count:
        return False
    tokens = figure.sentence.tokens
    before, after = tokens[max(0, figure.first - 3) : figure.first], figure.after(whole=True)[:4]
    after = [token for token in after if token.word not in ("net", "nett", ".")]
    if len(before) == 3 and before[0].word == "1" and before[2].word == "=" and sum(each.is_count for each in figure.sentence.figures) > 1:
        return True
    if figure.token.word.startswith("2.2" if figure.unit == "lb" else "0.45") and figure.unit in ("lb", "kg"):
        return True
    if "size" in {token.word for token in before[-2:]} or (figure.token.heading and figure.token.heading[-1].word.endswith("size")):
        return True
    if figure.unit == "g" and not figure.label & {"net", "quantity", "total"}:
        return True
    if any(token.word == "/" for token in figure.token.heading) and figure.token.heading[0].word in ("kg", "lb"):
        return True
    if "each" in tags_of([*figure.token.heading, *figure.before()[-5:]]) and "total" not in figure.label:
        return not any(token.word == "per" for token in before) or bool(figure.token.heading) or "container" in figure.label
    if after and not after[0].opens_cell:
        packed = len(after) > 1 and after[1].has("container", "carrier")
        if (after[0].has("each") and (after[0].word != "per" or packed)) or (after[0].word == "/" and packed):
            return True
        if after[0].has("container") or (after[0].word == "x" and len(after) > 1 and after[1].sort is Sort.NUMBER):
            return True
        if packed and after[1].has("vessel") and after[1].has("container") and after[0].sort is Sort.WORD and not after[0].tags and after[0].word not in ("in", "on", "from", "ex"):
            return True
    if before and before[-1].word in ("x", "@") and not figure.token.opens_cell:
        return True
    counted = any(each.is_count and each.last == figure.first - 2 and each.value > 1 for each in figure.sentence.figures)
    return counted and before[-1].word in ("of", "at", "à", "a")


def _is_packaging(figure: Figure, label: Sequence[Token]) -> bool:
    if figure.is_count:
        return "packaging" in figure.label
    tokens = figure.sentence.tokens
    if any(token.word == "empty" and token.clause == figure.token.clause for token in tokens[max(0, figure.first - 4) : figure.first]):
        return "net" not in figure.label
    for token in label:
        if not token.has("packaging", "carrier", "container") or token not in tokens:
            is_head = token.has("packaging", "carrier") and token not in tokens
            if is_head and "net" not in tags_of(figure.token.heading):
                return True
            continue
        at = tokens.index(token)
        before = [each.word for each in tokens[max(0, at - 3) : at] if each.clause == token.clause]
        following = [each for each in tokens[at + 1 : at + 3] if each.word not in ("no", "#", ".")][:1]
        is_numbered = any(each.sort in (Sort.NUMBER, Sort.CODE) or len(each.word) == 1 for each in following)
        is_numbered = is_numbered and following[0] is not figure.token and not following[0].opens_cell
        is_numbered = is_numbered and following[0].sort is not Sort.MARK and following[0].word != "x"
        carries = {"on", "in", "into", "from", "ex", "net of"} & set(before) or _excludes(label) or "excluding" in tags_of(tokens[:at][-2:])
        excluded = [position for position, each in enumerate(tokens[:at]) if each.has("excluding")]
        excluded += [position for position, each in enumerate(tokens[:at]) if each.word == "net of" and each.clause == token.clause]
        is_own = excluded and any(each.last < excluded[-1] and not each.is_count for each in figure.sentence.figures) and at < figure.first
        if (carries or excluded) and not is_own:
            continue
        if token.has("packaging"):
            return True
        is_counted = any(each.is_count and each.last == at for each in figure.sentence.figures)
        is_numbered = is_numbered or (at > 0 and tokens[at - 1].has("ordinal"))
        if (is_numbered and (not token.word.endswith("s") or following and "-" in following[0].word)) or "material" in figure.label:
            continue
        if token.has("carrier") and not (is_counted and figure.label & {"net", "moved"}):
            return True
        of_weight = any(each.has("weight") for each in tokens[:at]) and "of" in before and token.has("vessel")
        if of_weight and not is_counted and "net" not in figure.label:
            return True
        is_subject = at == 0 or tokens[at - 1].word in ("the", "of", "(", ",", "steel", "plastic") or token.opens_cell
        if is_subject and not is_counted and token.word.endswith("s") and not figure.label & {"net", "moved"}:
            return not token.heading or "packaging" in figure.sentence.tags
    return False


def _is_aside(figure: Figure, label: Sequence[Token]) -> bool:
    """An order, a stock, a limit or another load, unless a nearer word says that this weight moved."""
    asides = [token for token in label if token.has("ordered", "stock", "limit", "elsewhere")]
    asides += [token for token in figure.token.heading if token.has("ask")]
    if not figure.sentence.is_prose and any(token.word == "their" for token in label) and figure.label & {"weight", "quantity"}:
        return True
    if not asides or figure.label >= {"actual", "net"}:
        return False
    if figure.leaf.page and all(token.word in ("remaining", "balance", "bal") for token in asides):
        return False
    if any(token.has("elsewhere") or token in figure.token.heading for token in asides):
        return True
    is_before = any(token.start < figure.token.start or token.line is not figure.line for token in asides)
    if "net" in figure.label and not is_before:
        return False
    if "net" in figure.label and any(token.word in ("used", "loss", "order", "balance") for token in asides):
        return False
    last = [token for token in figure.before()[-3:] if token.word not in ("with", "of", ":")][-2:]
    return not (last and last[-1].has("moved", "net") and not tags_of(last) & {"ordered", "stock", "limit"})


def _pair_equivalents(sentence: Sentence, measure: Measure) -> None:
    """Where one weight is given in two units side by side, keep the contract's."""
    measured = [each for each in sentence.figures if not each.is_count and each.role is not Role.EACH]
    dropped: list[Figure] = []
    for left, right in pairwise(measured):
        native, other = (left, right) if left.unit in (measure.unit, "") else (right, left)
        if left in dropped or native.unit not in (measure.unit, "") or other.unit in (measure.unit, ""):
            continue
        between = sentence.tokens[left.last + 1 : right.first]
        linked = all(token.word in _LINKS or token.has("net", "gross", "tare", "equivalent", "hedge") for token in between)
        linked = linked or "equivalent" in tags_of(between)
        same_role = left.role is right.role or right.role in (Role.NONE, Role.LISTED, Role.QUANTITY)
        if not (is_plausible(other, native, "0.02") or (linked and is_plausible(other, native))):
            continue
        if (not linked and sentence.is_prose) or (not same_role and left.role not in (*MATERIAL, Role.NONE)):
            continue
        if other.unit not in WEIGHTS and measure.unit in WEIGHTS:
            continue
        if native is right:
            if right.role in (Role.NONE, Role.LISTED, Role.QUANTITY) and left.role is not Role.NONE:
                right.role = left.role
            right.first, right.label = left.first, right.label | left.label
        else:
            left.last = right.last
            if left.role in (Role.NONE, Role.LISTED) and right.role is not Role.NONE:
                left.role = right.role
        if native.doubt.endswith('"or"'):
            native.doubt = ""
        native.doubt = native.doubt or (other.doubt if "marked" in other.doubt and '"or"' not in other.doubt and other is left else "")
        native.original = other
        dropped.append(other)
    sentence.figures = [each for each in sentence.figures if each not in dropped]
