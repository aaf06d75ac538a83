"""Errors as a user should see them."""

import difflib
import errno
import io
import logging
import re
import sys
import traceback
from collections.abc import Callable

from grounding.errors import GroundingError, Refused, first_line


def exit_status(main: Callable[[], None]) -> int:
    """Run a command, print any error as a message, and return the status to exit with."""
    start_logging()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For labels that the locale lacks.
    try:
        main()
    except KeyboardInterrupt:
        print("\nInterrupted. Run the same command again to resume.", file=sys.stderr)
        return 130
    except Exception as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        return 1
    return 0


def start_logging() -> None:
    """Send this package's log to the terminal."""
    logger = logging.getLogger("grounding")
    if not logger.handlers:
        logger.addHandler(logging.StreamHandler())
        logger.setLevel(logging.INFO)
        logger.propagate = False


def as_failure(error: BaseException) -> GroundingError:
    """The error in words, with no traceback. A refusal stays one."""
    kind = type(error) if isinstance(error, Refused) else GroundingError
    return kind(explain(error))


def explain(error: BaseException) -> str:
    """A few lines for a mistake that the user can mend, and the traceback for a bug."""
    from hydra.errors import HydraException, MissingConfigException
    from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

    if isinstance(error, GroundingError):
        return str(error)
    if isinstance(error, MissingConfigException):
        return _unknown_option(error.missing_cfg_file or "", sorted(error.options or []))
    if isinstance(error, MissingMandatoryValue):
        return f"{error.full_key} has no value. Add {error.full_key}=... to the command."
    if isinstance(error, HydraException | OmegaConfBaseException):
        if found := re.search(r"Could not override '([^']+)'", str(error)):
            return (
                f"There is no setting {found[1]} with these options. Check its spelling: "
                "the same command with --help lists the settings. It may be another study's."
            )
        return first_line(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"The disk is full ({error.strerror}). Free some space, "
            "and run the same command again to resume."
        )
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}. Check the path and its permissions."
    return "".join(traceback.format_exception(error)).rstrip()


def _unknown_option(path: str, options: list[str]) -> str:
    group, _, option = path.rpartition("/")
    if path.startswith("model/"):
        group, option = "model", path.removeprefix("model/")
    if option.startswith("submitit"):
        return 'Slurm needs an extra: pip install ".[slurm]"'
    close = difflib.get_close_matches(option, options, n=1)
    lines = [f"There is no {group}={option}." + (f" Did you mean {close[0]}?" if close else "")]
    if options:
        lines.append(f"Choose from: {', '.join(options)}.")
    if group == "model":
        lines.append("For any other causal model: model=org/name, or model=hf model.name=FOLDER.")
    return "\n".join(lines)
