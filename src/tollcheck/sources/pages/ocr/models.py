"""The two networks in RapidOCR's wheel: one finds lines of print, and one reads a line.

They are run directly, because RapidOCR's own pipeline gives one score for a whole line where one for each
character is needed, and because it downloads what it does not find.
"""

import os
import threading
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Pixels = NDArray[Any]

_LOADING = threading.Lock()
_ERRORS_ONLY = 3
_DETECTOR_STRIDE = 32
_STRIP_HEIGHT = 48
_MAX_STRIP_WIDTH = 4000
_PRESENCE_SLACK = 0.2
_LAST_LATIN = "\u017f"
_SIGNS = "€×→✓☐☑☒–—’‘“”•"
# A letter of the same shape is no rival to a digit: the figure would be the same.
_SAME_SHAPE = {"1": "1liI", "0": "0Oo"}
_FIGURE_CHARACTERS = "0123456789.,"


class Letter(Struct, frozen=True):
    """`x` is in fractions of the strip's width. `rival` is the score of a digit or point that was passed over
    between the letter before and this one."""

    text: str
    x: float
    score: float
    rival: float


class _Models(Struct, frozen=True):
    """`merge` adds up the scores of the network's classes `kept` into those of `alphabet`, whose first is no letter."""

    detector: Any
    recogniser: Any
    alphabet: list[str]
    kept: list[int]
    merge: Pixels


def _session(job: str) -> Any:
    # ONNX Runtime reports to its maker unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    spec = find_spec("rapidocr")
    files = sorted(Path(spec.origin).parent.glob(f"models/PP-OCR*_{job}_*.onnx")) if spec and spec.origin else []
    if not files:
        raise ImportError("the models are missing from rapidocr")
    options = onnxruntime.SessionOptions()
    # One thread a page: pages run side by side, and the result does not depend on the number of cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    return onnxruntime.InferenceSession(files[-1], options, providers=["CPUExecutionProvider"])


@cache
def _load() -> _Models:
    recogniser = _session("rec")
    classes = ["", *recogniser.get_modelmeta().custom_metadata_map["character"].splitlines(), " "]
    latin = {at: plain for at, each in enumerate(classes) if (plain := _as_latin(each)) is not None}
    alphabet = sorted(set(latin.values()))
    merge = np.zeros((len(latin), len(alphabet)), np.float32)
    merge[range(len(latin)), [alphabet.index(each) for each in latin.values()]] = 1
    return _Models(_session("det"), recogniser, alphabet, list(latin), merge)


def _as_latin(character: str) -> str | None:
    """The network also knows Chinese. Its full-width forms count for ours, and the rest for nothing."""
    if unicodedata.decomposition(character[:1] or " ").startswith("<wide>"):
        character = unicodedata.normalize("NFKC", character)
    return character if character <= _LAST_LATIN or character in _SIGNS else None


def _models() -> _Models:
    with _LOADING:
        return _load()


def _run(session: Any, grey: Pixels) -> Pixels:
    scaled = grey.astype(np.float32) / 127.5 - 1
    result: Pixels = session.run(None, {session.get_inputs()[0].name: np.stack([scaled] * 3)[None]})[0][0]
    return result


def detect(grey: Pixels) -> Pixels:
    """For each pixel, the score that it lies in the core of a line of print."""
    height, width = grey.shape
    padding = ((0, -height % _DETECTOR_STRIDE), (0, -width % _DETECTOR_STRIDE))
    return _run(_models().detector, np.pad(grey, padding, constant_values=255))[0, :height, :width]


def recognise(strip: Pixels, stretch: float = 1.0) -> list[Letter]:
    """The letters of one line of print, spaces included."""
    models = _models()
    width = round(stretch * _STRIP_HEIGHT * strip.shape[1] / strip.shape[0])
    size = (min(_MAX_STRIP_WIDTH, max(_STRIP_HEIGHT // 2, width)), _STRIP_HEIGHT)
    sized = cv2.resize(strip, size, interpolation=cv2.INTER_AREA if len(strip) > _STRIP_HEIGHT else cv2.INTER_CUBIC)
    steps = np.einsum("sk,ka->sa", _run(models.recogniser, sized)[:, models.kept], models.merge)
    return _decode(steps, models.alphabet)


def _decode(steps: Pixels, alphabet: list[str]) -> list[Letter]:
    """Each run of steps with the same best class is one letter."""
    best = steps.argmax(axis=1)
    starts = [0, *(np.flatnonzero(np.diff(best)) + 1).tolist()]
    figures = [alphabet.index(each) for each in _FIGURE_CHARACTERS]
    letters, rival = [], 0.0
    for start, end in zip(starts, [*starts[1:], len(best)], strict=True):
        if best[start]:
            x, score = (start + end) / 2 / len(best), _score(steps, start, end, alphabet)
            letters.append(Letter(alphabet[best[start]], x, score, rival))
            rival = 0.0
        else:
            beside = {best[start - 1] if start else 0, best[end] if end < len(best) else 0}
            rival = float(steps[start:end, [each for each in figures if each not in beside]].max())
    return letters


def _score(steps: Pixels, start: int, end: int, alphabet: list[str]) -> float:
    """How sure it is that a letter is there and which it is. Doubt about the step that it falls on is no doubt."""
    letter = alphabet[steps[start].argmax()]
    own = [alphabet.index(each) for each in _SAME_SHAPE.get(letter, letter)]
    gaps = [alphabet.index(each) for each in ("", " ") if each != letter]
    peak = steps[start + int(steps[start:end, own[0]].argmax())]
    identity = peak[own].sum() / (1 - peak[gaps].sum())
    presence = steps[max(0, start - 1) : end + 1, own].sum()
    return float(min(1.0, identity) * min(1.0, presence + _PRESENCE_SLACK))
