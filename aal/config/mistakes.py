"""Reword Hydra's errors as a cause and a remedy."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from yaml import YAMLError

from aal.errors import AalError


def unknown(kind: str, name: str, known: Iterable[str]) -> AalError:
    known = sorted(set(known))
    guess = "".join(f" Did you mean {match}?" for match in get_close_matches(name, known, n=1))
    return AalError(f"There is no {kind} {name!r}.{guess} Choose from: {', '.join(known) or 'nothing'}.")


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        group, _, option = (error.missing_cfg_file or "").rpartition("/")
        if not error.options:
            raise AalError(_first_lines(error)) from error
        raise unknown(group, option, error.options) from error
    except OverrideParseException as error:
        key, equals, value = error.override.partition("=")
        if not equals:
            raise AalError(f"{error.override!r} is neither a command nor key=value. See --help.") from error
        raise AalError(f"Cannot read {error.override}. Quote the value, like this: \"{key}='{value}'\"") from error
    except MissingMandatoryValue as error:
        raise AalError(f"{error.full_key} needs a value. Add {error.full_key}=...") from error
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        if missing := re.match(r"Could not override '(.*?)'\.\s+To append", str(error)):
            raise AalError(
                f"There is no setting {missing[1]!r} for these options. Add --cfg job, in its place, to list them."
            ) from error
        raise AalError(_first_lines(error)) from error


def _first_lines(error: Exception) -> str:
    return " ".join(str(error).split("\n\n")[0].split("full_key")[0].split())
