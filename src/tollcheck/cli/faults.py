"""The one place where a failure becomes a message and an exit code."""

import errno
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from tollcheck.cli.shared import Exit, tell
from tollcheck.core.errors import InputError, TollcheckError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_BAD_PATH = (errno.EACCES, errno.ENAMETOOLONG, errno.ELOOP)


@contextmanager
def ending_clearly(ctx: click.Context) -> Iterator[None]:
    def end(message: Exception, code: Exit) -> NoReturn:
        tell(message)
        ctx.exit(code)

    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("always", "the OCR cache")
            warnings.showwarning = lambda message, *_: tell(Warning(message))
            yield
    except TollcheckError as error:
        end(error, Exit.REFUSED if isinstance(error, InputError) else Exit.GATE)
    except KeyboardInterrupt:
        end(Warning("stopped by Ctrl-C, before the command had finished."), Exit.INTERRUPTED)
    except BrokenPipeError:
        end(Warning("the output was closed before all of it was written."), Exit.OUTPUT_CLOSED)
    except OSError as error:
        if error.errno in _BAD_PATH and error.filename:  # Even asking whether such a path exists raises.
            cause = f"this path cannot be used: {error.strerror}"
            end(InputError(str(error.filename), cause, "Check it, and its folders' permissions."), Exit.REFUSED)
        if error.errno not in _NO_ROOM:
            raise
        cause = f"{error.filename or 'the output'} cannot be written: {error.strerror}"
        end(Warning(f"{cause}.\n  Make room, and run the command again."), Exit.GATE)
    finally:
        _drop_what_cannot_be_written()


def _drop_what_cannot_be_written() -> None:
    """Python flushes both streams as it exits, and would complain of the same failure again."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
