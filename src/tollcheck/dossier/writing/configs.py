"""Which model takes each step: the `models` and `configs` of a plan."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from tollcheck.core.errors import InputError
from tollcheck.dossier.files import read_toml, shaped

EXTRACTIVE = "extractive"


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is left out comes from the settings. `rates` is a rate card's file; without one, the model costs nothing."""

    model: str = ""
    base_url: str = ""
    provider: str = ""
    rates: str = ""


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`redo` names the stronger configuration that a blocked dossier goes to, at most `redos` times."""

    step_01: str = EXTRACTIVE
    step_02: str = EXTRACTIVE
    step_03: str = EXTRACTIVE
    search: Literal["route", "reranked"] = "route"
    redo: str = ""
    redos: Annotated[int, msgspec.Meta(ge=0, le=5)] = 1

    @property
    def steps(self) -> tuple[str, str, str]:
        return self.step_01, self.step_02, self.step_03

    @property
    def id(self) -> str:
        return "__".join(f"{number:02}-{model}" for number, model in enumerate(self.steps, 1))


class Vendor(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    sources: str
    gold: Annotated[float, msgspec.Meta(ge=0, le=100)]


class Plan(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`control`, `rubrics` and `vendor` are for the ledger. Paths are relative to the plan's file."""

    models: dict[str, Model] = {}
    configs: dict[str, Config] = {}
    control: str = EXTRACTIVE
    rubrics: dict[str, str] = {}
    vendor: tuple[Vendor, ...] = ()
    format_version: int = 1

    def config(self, name: str) -> Config:
        known = {EXTRACTIVE: Config()} | self.configs
        if name not in known:
            raise InputError(name, "the plan has no such configuration", f"Name one of: {', '.join(known)}.")
        return known[name]


def read_plan(path: Path) -> Plan:
    plan = shaped(read_toml(path), Plan, path, "ledger")
    for name, config in plan.configs.items():
        for model in sorted({*config.steps} - {*plan.models, EXTRACTIVE}):
            raise InputError(str(path), f"configs.{name} names the model {model}", f"Add [models.{model}].")
        plan.config(config.redo or EXTRACTIVE)
    plan.config(plan.control)
    return plan
