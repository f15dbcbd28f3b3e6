"""Users' own recipes: changes on the command line, TOML files, and Python modules."""

import dataclasses
import re
import sys
import tomllib
from collections.abc import Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from data_tools.errors import InputError, explain
from data_tools.settings import PresetName
from f3dkit.plugins import resolve
from f3dkit.recipes.builtin import DEFAULT_RECIPE, builtin_recipe
from f3dkit.recipes.settings import Recipe


def find_recipe(source: str, preset: PresetName) -> Recipe:
    """A built-in recipe's name, a TOML file, or "module:name" of a recipe or of a function from the preset to one."""
    if source.lower().endswith(".toml"):
        return _from_toml(Path(source), preset)
    if ":" not in source:
        return builtin_recipe(source, preset)
    sys.path.append(str(Path.cwd()))  # only here, where the user has named the module
    found = resolve(source)
    recipe = found(preset) if callable(found) else found
    if not isinstance(recipe, Recipe):
        raise InputError(f"{source} is neither a recipe nor a function that returns one for a preset.")
    return recipe


def changed[R: Recipe](recipe: R, changes: Mapping[str, Any]) -> R:
    """With nested settings replaced, as in {"stage4": {"epochs": 2}}. A stage that is "none" is left out."""
    return TypeAdapter(type(recipe)).validate_python(_merged(dataclasses.asdict(recipe), changes))


def with_overrides[R: Recipe](recipe: R, assignments: Sequence[str]) -> R:
    """Apply KEY=VALUE pairs such as "stage1.epochs=2". Values are TOML, bare words, or "none"."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set {assignment}: expected KEY=VALUE, with one of the keys that `f3d recipes` lists.")
        value: Any = text if key == "name" or key.endswith(".boxes") else _parse_value(text)  # true is a word there
        path = key.split(".", 2)  # a loss's name may have dots of its own
        changes = _merged(changes, reduce(lambda inner, name: {name: inner}, reversed(path), value))
    try:
        return changed(recipe, changes)
    except ValidationError as error:
        raise InputError(f"--set {_explain(error)}") from error


def flat_settings(recipe: Recipe) -> dict[str, Any]:
    """By the keys that `with_overrides` takes."""

    def flat(table: dict[str, Any], prefix: str) -> dict[str, Any]:
        parts = (flat(v, f"{prefix}{k}.") if isinstance(v, dict) else {prefix + k: v} for k, v in table.items())
        return {key: value for part in parts for key, value in part.items()}

    return flat(dataclasses.asdict(recipe), "")


def _from_toml(path: Path, preset: PresetName) -> Recipe:
    try:
        if not (stated := tomllib.loads(path.read_text("utf-8-sig"))):
            raise ValueError("it has no settings")
        changes = {"name": re.sub(r"[^\w.+-]+", "-", path.stem)} | stated
        return changed(builtin_recipe(str(changes.pop("base", DEFAULT_RECIPE)), preset), changes)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} can't be read as a recipe: save it as UTF-8.") from error
    except (OSError, ValueError, InputError) as error:
        raise InputError(f"{path} can't be read as a recipe: {_explain(error)}") from error


def _merged(table: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(table)
    for key, value in changes.items():
        if isinstance(value, Mapping):
            merged[key] = _merged(table[key] if isinstance(table.get(key), dict) else {}, value)
        else:
            merged[key] = None if isinstance(value, str) and value.lower() == "none" else value
    return merged


def _parse_value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _explain(error: Exception) -> str:
    return explain(error).replace("Unexpected keyword argument", "`f3d recipes` lists no such setting")
