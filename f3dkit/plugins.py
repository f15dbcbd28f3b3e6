"""Code from outside the package, named as "module:name"."""

import inspect
import pkgutil
from collections.abc import Iterable, Mapping
from typing import Any

from data_tools.errors import InputError, explain
from data_tools.seeding import digest


def resolve(reference: str) -> Any:
    try:
        return pkgutil.resolve_name(reference)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{reference} needs the module {error.name}. If you trust that code, install it or add its folder to "
            "$PYTHONPATH."
        ) from error
    except (AttributeError, ValueError) as error:
        raise InputError(f"{reference} can't be loaded: {explain(error)}") from error


def builtin_or_plugin(name: str, builtin: Mapping[str, Any], kind: str) -> Any:
    if name not in builtin and ":" not in name:
        raise InputError(f"There is no {kind} called {name!r}. Use {', '.join(builtin)}, or module:name for your own.")
    return builtin[name] if name in builtin else resolve(name)


def code_digests(names: Iterable[str]) -> dict[str, str]:
    """Of each plugin's module, so that weights from before an edit are not taken for its result."""
    return {name: digest(inspect.getsource(resolve(name.partition(":")[0] + ":"))) for name in names if ":" in name}
