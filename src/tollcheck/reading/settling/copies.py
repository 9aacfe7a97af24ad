"""Copies and versions of one note: counted once, and held if they differ with neither replacing the other."""

from collections.abc import Sequence

from tollcheck.core.readings import Reason, Settled
from tollcheck.reading.paper import STATED, Leaf, Role, Setting, Unsettled
from tollcheck.reading.remarks.events import Act, Event
from tollcheck.reading.remarks.findings import Findings
from tollcheck.reading.settling.resolver import resolve


def settle(found: Findings, setting: Setting) -> Settled:
    working = found.working
    figures = [each for each in found.weights(*STATED, Role.GROSS) if not each.is_extra]
    versions = list(dict.fromkeys(each.leaf for each in figures if not each.leaf.page))
    if len(versions) < 2:
        return resolve(found.printed, found.events, setting, working)
    current = _current(versions, found.events)
    results = []
    for version in current:
        others = [each for each in versions if each is not version]
        printed = [each for each in found.printed if each.leaf not in others]
        events = [each for each in found.events if each.leaf not in others]
        try:
            results.append(resolve(printed, events, setting, working))
        except Unsettled as failure:
            if failure.held.reason is not Reason.NO_TARE:
                raise
    if not results:
        return resolve(found.printed, found.events, setting, working)
    for version in versions:
        if version is not current[0]:
            why = "a copy, counted once" if version in current else "a version that is replaced"
            for figure in (each for each in figures if each.leaf is version):
                working.set_aside(figure.line, why, "C-1" if version in current else "C-2")
    if len({each.quantity for each in results}) > 1:
        raise Unsettled(Reason.COPIES_DIFFER, [each.line for each in results])
    return results[0]


def _current(versions: Sequence[Leaf], events: Sequence[Event]) -> list[Leaf]:
    def saying(act: Act) -> list[Leaf]:
        return [each for each in versions if any(event.act is act and event.leaf is each for event in events)]

    kept = [each for each in versions if each not in saying(Act.REPLACED)] or list(versions)
    return [each for each in kept if each in saying(Act.REPLACE)] or kept
