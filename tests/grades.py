"""A small log of the finder, and raters who judge from a batch alone."""

import json

# Each query, with what the route and the embedding offered.
OFFERS = {
    "wet load": ([], ["wet", "dry", "cat"]),
    "lost swan": ([], ["dry", "cat"]),
    "torn sacks": (["torn", "cat"], ["dry", "wet"]),
    "dry beans": (["cat", "dry"], ["dry", "torn", "wet"]),
}


def entry(query, route, embedding, day=1, model="aa11"):
    return {
        "format_version": 1,
        "at": f"2026-03-{day:02}T09:00:00Z",
        "query": query,
        "shown": "route",
        "models": {"embedding": model},
        "offers": {"route": [f"{n}.txt:1" for n in route], "embedding": [f"{n}.txt:1" for n in embedding]},
        "documents": {f"{n}.txt:1": f"{n} <b>paper</b>" for n in (*route, *embedding)},
    }


def write_log(path, *more, offers=OFFERS):
    entries = [*(entry(query, *own) for query, own in offers.items()), *more]
    path.write_text("".join((each if isinstance(each, str) else json.dumps(each)) + "\n" for each in entries))
    return path


def fairly(query, item):
    """A document is needed if its first word is in the query."""
    needed = {label for label, text in query["documents"].items() if text.split()[0] in query["query"]}
    return int(not needed) if item == "missing" else 2 * (item in needed)


def fill(folder, judge=fairly):
    """Fill in a rater's sheets, and name them."""
    for batch in folder.glob("*.json"):
        queries = json.loads(batch.read_text())["queries"]
        rows = [f"{each['prompt_id']}\t{item}\t{judge(each, item)}\n" for each in queries for item in each["to_rate"]]
        batch.with_suffix(".tsv").write_text("prompt_id\titem\tvalue\n" + "".join(rows))
    return sorted(folder.glob("*.tsv"))
