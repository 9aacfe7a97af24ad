"""A run that could not be finished."""

from tollcheck.core.errors import TollcheckError


class RunError(TollcheckError):
    """The workers or the disk failed, and not the input. Nothing is published."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)

    def __str__(self) -> str:
        return "{}. Nothing was published.\n  {}".format(*self.args)
