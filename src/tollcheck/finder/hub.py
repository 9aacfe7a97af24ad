"""Where a model's files are: in a folder, in the hub's cache on this machine, or else at the hub."""

from collections.abc import Sequence
from pathlib import Path

from tollcheck.core.errors import InputError


def model_file(model: str, names: Sequence[str]) -> Path:
    """The first of the names that the model has. Once one is on this machine, no connection is opened."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        found = next((folder / name for name in names if (folder / name).is_file()), None)
    elif folder.is_absolute() or model.startswith("."):
        raise InputError(model, "there is no such folder", "Name a model's folder, or a model at the hub.")
    else:
        found = _from_hub(model, names, is_local=True) or _from_hub(model, names, is_local=False)
    if not found:
        remedy = "Check the name and the connection, or name a folder that holds the model."
        raise InputError(model, f"the model's {' or '.join(names)} cannot be had", remedy)
    return found


def _from_hub(model: str, names: Sequence[str], is_local: bool) -> Path | None:
    from huggingface_hub import hf_hub_download

    for name in names:
        try:
            return Path(hf_hub_download(model, name, local_files_only=is_local))
        except Exception:  # The hub's errors and those of its HTTP client share no base.
            continue
    return None
