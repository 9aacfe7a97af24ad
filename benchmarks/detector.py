"""The detector's table of labelled against found: for planted defects, or for files like those in corpus/claims."""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tools"))

from claims import judged_file, judged_plants

RESULTS = ["H1", "H2", "H3", "H4", "H5", "H6", "H7", "unresolved", "ok"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--vendors", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("-v", action="store_true", help="show each claim whose result is not its label")
    given = parser.parse_args()
    judged = [each for path in given.files for each in judged_file(path)] or judged_plants(given.vendors, given.seed)
    counts = Counter()
    for label, claim, (result, why) in judged:
        counts[label, result] += 1
        if given.v and label != result:
            print(f"{label} -> {result}: {claim.text}\n    {why}\n    {[each.receipt for each in claim.citations]}")
    print("| labelled | claims | " + " | ".join(RESULTS) + " |\n|---|" + "--:|" * (len(RESULTS) + 1))
    for label in RESULTS:
        if total := sum(row := [counts[label, result] for result in RESULTS]):
            print(f"| {label} | {total} | " + " | ".join(str(each or "") for each in row) + " |")


if __name__ == "__main__":
    main()
