"""Score the reader on note cases: python tools/score.py [-v] [FILE or FOLDER]..."""

import argparse
import sys
from collections import Counter

import cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", default=[cases.CORPUS / "notes"])
    parser.add_argument("-v", "--verbose", action="store_true", help="list the held cases too")
    arguments = parser.parse_args()
    count = Counter()
    for case in cases.load(*arguments.paths):
        movement = cases.movement_of(case)
        outcome = cases.judge(case, movement)
        count[outcome] += 1
        if outcome == "wrong":
            print(f"wrong {case['id']}: read {movement.noted}, not {case.get('kg', 'held')}")
        elif outcome == "held" and arguments.verbose:
            lines = " // ".join(" ".join(line.text.split()) for line in movement.held.lines)
            print(f"held  {case['id']}: {movement.held.reason} {movement.held.detail} > {lines}")
    print(f"{count.total()} cases: {count['right']} right, {count['held']} held, {count['wrong']} wrong")
    return bool(count["wrong"])


if __name__ == "__main__":
    sys.exit(main())
