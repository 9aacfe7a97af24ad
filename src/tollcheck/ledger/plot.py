"""Rate against effective cost, as SVG. It is plain text, so that `verify` can make it again and compare."""

from collections.abc import Iterator
from html import escape
from math import floor, log10

from tollcheck.ledger.figures import Report

_LEFT, _RIGHT, _TOP, _BOTTOM, _WIDTH = 64, 690, 44, 340, 720
_TICKS, _LINE = 5, 18


def _step(largest: float) -> float:
    """A round step, of which a few reach past the largest value."""
    least = (largest or 1) * 1.02 / _TICKS
    power = 10.0 ** floor(log10(least))
    return next(each * power for each in (1, 2, 2.5, 5, 10) if each * power >= least)


def plot(report: Report) -> str:
    shown = [each for each in report.configs if each.rate_pct is not None and each.effective_cost_usd is not None]
    x_step = _step(max((each.effective_cost_usd or 0 for each in shown), default=0))
    y_step = min(_step(max((each.ci95_high_pct or 0 for each in shown), default=0)), 100 / _TICKS)

    def y_of(rate: float | None) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * (rate or 0) / (y_step * _TICKS), 1)

    marks, key = [], []
    numbers: dict[tuple[float, float], list[str]] = {}
    for number, each in enumerate(shown, 1):
        x, y = (
            round(_LEFT + (_RIGHT - _LEFT) * (each.effective_cost_usd or 0) / (x_step * _TICKS), 1),
            y_of(each.rate_pct),
        )
        is_control = each.config in report.control
        colour = "#a8281c" if is_control else "#12695c"
        marks.append(f'<path d="M{x} {y_of(each.ci95_low_pct)}V{y_of(each.ci95_high_pct)}" stroke="{colour}"/>')
        marks.append(f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>')
        numbers.setdefault((round(x / 8) * 8, round(y / 8) * 8), []).append(str(number))
        name = "".join(filter(str.isprintable, each.config)) + " (control)" * is_control
        key.append(_text(_LEFT, _BOTTOM + 50 + _LINE * number, f"{number}  {name}; vendors: {each.vendors}", "start"))
    marks += [_text(x + 10, y - 6, ", ".join(here), "start") for (x, y), here in numbers.items()]
    size = f'viewBox="0 0 {_WIDTH} {_BOTTOM + 66 + _LINE * len(shown)}"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" role="img">'
    return "\n".join([start, *_frame(x_step, y_step), *marks, *key, "</svg>\n"])


def _frame(x_step: float, y_step: float) -> Iterator[str]:
    yield '<title>Hallucination rate against effective cost</title>\n<rect width="100%" height="100%" fill="#fff"/>'
    yield _text(_LEFT, 24, "Hallucinations in % of claims, with the 95 % interval", "start")
    yield _text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, "Effective cost of a dossier in USD, redos included", "middle")
    for tick in range(_TICKS + 1):
        x, y = _LEFT + (_RIGHT - _LEFT) * tick / _TICKS, _BOTTOM - (_BOTTOM - _TOP) * tick / _TICKS
        yield f'<path d="M{_LEFT} {y:g}H{_RIGHT}M{x:g} {_TOP}V{_BOTTOM}" stroke="#dce1de"/>'
        yield _text(_LEFT - 10, y + 4, f"{tick * y_step:g}", "end")
        yield _text(x, _BOTTOM + 20, f"{tick * x_step:g}", "middle")


def _text(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(text)}</text>'
