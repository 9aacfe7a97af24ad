"""Train the reader's second witness from `corpus/`, and write its weights into the package.

    python tools/train_witness.py          (needs the extra `train`)

Run it after any change to the corpus, the vocabulary or the features.
"""

import math
import re
from collections import Counter
from pathlib import Path

import cases
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score

from tollcheck.core.places import Line
from tollcheck.core.records import Measure
from tollcheck.reading import witness
from tollcheck.reading.filing import Filed
from tollcheck.reading.leaves import prepare
from tollcheck.reading.paper import NOT_MATERIAL, Role, Setting, Sheet
from tollcheck.reading.references import Index
from tollcheck.reading.remarks.remark import remarks_in
from tollcheck.reading.vocabulary import vocabulary

MARK = re.compile(r"\{(\w+) ([^{}]*)\}")
EVENTFUL = {
    "correct",
    "cancel",
    "withdraw",
    "reweigh",
    "say",
    "ask",
    "replace",
    "replaced",
    "wrong",
    "struck",
    "deduct",
}
# Ordinary wordings are met far more often than the others, and count for more.
ORDINARY = {"plain", "side"}
OF_QUANTITY = {"net", "weight", "quantity", "printed", "cancel", "withdraw", "reweigh"}


def sentences(text, ref="REF-1", batch="BATCH-1"):
    setting = Setting(Measure(), vocabulary(), Index([ref]), Index([batch]), processor="PROC")
    lines = tuple(Line("", number, line) for number, line in enumerate(text.split("\n"), 1))
    leaves = prepare(Filed(ref, [Sheet(lines)]), setting)
    return [each for leaf in leaves for each in leaf.sentences]


def features_of(text):
    tokens = [token for sentence in sentences(text) for token in sentence.tokens]
    return witness.remark_features(list(witness.words_of(tokens)))


def lines_in(folder):
    for path in sorted((cases.CORPUS / folder).glob("*.txt")):
        yield from ((path.stem, line) for line in path.read_text("utf-8").splitlines() if line.strip())


def everyday_sentences():
    """The sentences of the notes whose answer is simply printed on them: nothing there bears on the quantity."""
    for case in cases.load(cases.CORPUS / "notes"):
        found = [each for text in case["documents"] for each in sentences(text, case["ref"], case["batch"])]
        is_printed = any(figure.value == case.get("kg") for each in found for figure in each.figures)
        is_eventful = any(each.tags & EVENTFUL and (each.figures or each.tags & OF_QUANTITY) for each in found)
        if is_printed and len(case["documents"]) == 1 and not is_eventful:
            yield from ((each, case["kg"]) for each in found)


def remark_examples():
    for name, line in lines_in("remarks"):
        yield features_of(line), name.split("-")[0]
    for _, line in lines_in("acts"):
        act, text = line.split("\t")
        if act in ("confirm", "other", "cancel", "open", "withdraw"):
            yield features_of(text), "harmless" if act in ("confirm", "other") else "bearing"
    seen = set()
    for sentence, _ in everyday_sentences():
        for remark in remarks_in(sentence):
            words = tuple(witness.words_of(remark.tokens))
            if not remark.has_weight and words not in seen and len(remark.words) > 1:
                seen.add(words)
                yield witness.remark_features(words), "harmless"


def act_examples():
    for _, line in lines_in("acts"):
        act, text = line.split("\t")
        yield features_of(text), act
    for number, (name, line) in enumerate(lines_in("remarks")):
        if (
            name.startswith("harmless")
            and number % 5 == 0
            and not re.search("weigh|nett?\\b|figure|quantit", line, re.I)
        ):
            yield features_of(line), "other"


def weight_examples():
    for name, line in lines_in("weights"):
        text, spans = "", []
        for position, part in enumerate(MARK.split(line)):
            if position % 3 == 1:
                spans.append([part, len(text)])
            else:
                text += part
                if position % 3 == 2:
                    spans[-1].append(len(text))
        for figure in (figure for sentence in sentences(text) for figure in sentence.figures if not figure.is_count):
            for role, start, end in spans:
                if start <= figure.token.start < end and role in witness.WEIGHT_CLASSES:
                    yield witness.weight_features(figure), role, 2.5 if name in ORDINARY else 1
    for sentence, kg in everyday_sentences():
        for figure in sentence.figures:
            is_side = figure.role in NOT_MATERIAL or (figure.role in (Role.NONE, Role.LISTED) and figure.value * 8 < kg)
            if is_side and not figure.is_count and not sentence.passage.table:
                yield witness.weight_features(figure), "other"


def train(name, classes, examples, strength):
    rows, labels, counts = zip(*((*example, 1)[:3] for example in examples), strict=True)
    seen = Counter(feature for row in rows for feature in row)
    vectoriser = DictVectorizer()
    # A fragment of a word says less than the word, and there are many of them.
    weight_of = {feature: 0.4 if feature.startswith("c ") else 1.0 for feature, count in seen.items() if count > 1}
    if len(classes) == 2:
        # Lean on the features that are one-sided by themselves, and less on those that merely come with a style.
        bearing = Counter(
            feature for row, label in zip(rows, labels, strict=True) if label == classes[1] for feature in row
        )
        prior = bearing.total() / (seen.total() - bearing.total())
        for feature in weight_of:
            odds = (1 + bearing[feature]) / (1 + seen[feature] - bearing[feature])
            weight_of[feature] *= abs(math.log(odds / prior)) ** 0.5
    matrix = vectoriser.fit_transform(
        {each: weight_of[each] for each in sorted(row) if each in weight_of} for row in rows
    )
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    model = LogisticRegression(C=strength, max_iter=2000)
    accuracy = cross_val_score(model, matrix, labels, cv=KFold(4, shuffle=True, random_state=0)).mean()
    model.fit(matrix, labels, sample_weight=counts)
    table = [*zip(vectoriser.feature_names_, model.coef_.T, strict=True), ("", model.intercept_)]
    lines = [witness.FORMAT]
    for feature, weights in table:
        by_class = dict(zip(model.classes_, weights if len(weights) > 1 else (0, *weights), strict=True))
        scaled = [round(by_class[each] * weight_of.get(feature, 1) * witness.SCALE) for each in classes]
        if max(map(abs, scaled)) >= 40 or not feature or feature.startswith("w "):
            lines.append(f"{feature}\t{' '.join(map(str, scaled))}")
    Path(witness.__file__).with_name(f"{name}.tsv").write_text("\n".join(lines) + "\n", "utf-8")
    print(f"{name}: {len(rows)} examples, {len(lines)} features, {accuracy:.1%} right in four-fold cross-validation")


def main():
    train("remarks", witness.REMARK_CLASSES, remark_examples(), 1.0)
    train("acts", witness.ACT_CLASSES, act_examples(), 1.5)
    train("weights", witness.WEIGHT_CLASSES, weight_examples(), 0.5)


if __name__ == "__main__":
    main()
