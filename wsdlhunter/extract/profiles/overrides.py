"""Python functions that a profile puts in place of a step's result."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from traceback import extract_tb
from types import ModuleType
from typing import Any, TypeVar

from wsdlhunter.errors import UserError

STEPS = ("page_type", "markup", "links", "listings", "providers")

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Overrides:
    origin: str = ""
    steps: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def apply(self, step: str, result: T, subject: object) -> T:
        """Let the profile's function, if it has one, replace what the rules found."""
        if step not in self.steps:
            return result
        try:
            replaced: Any = self.steps[step](subject, result)
            if step != "page_type" and replaced is None:
                raise TypeError("it returned None instead of the result")
            final: T = list(replaced) if isinstance(result, list) else replaced  # type: ignore[assignment]
        except Exception as error:
            raise UserError(_describe(self.origin, f"{step}() failed", error)) from error
        return final


def load_overrides(source: bytes, origin: str) -> Overrides:
    module = ModuleType(f"wsdlhunter_profile_{sha256(source).hexdigest()[:12]}")
    module.__file__ = origin
    sys.modules[module.__name__] = module  # dataclasses look their module up.
    try:
        exec(compile(source, origin, "exec"), vars(module))
    except Exception as error:
        raise UserError(_describe(origin, "cannot be loaded", error)) from error
    steps = {step: getattr(module, step) for step in STEPS if callable(getattr(module, step, None))}
    if not steps:
        raise UserError(f"{origin} overrides nothing. Define one of: {', '.join(STEPS)}.")
    return Overrides(origin, steps)


def _describe(origin: str, what: str, error: Exception) -> str:
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == origin]
    where = f"{origin}, line {lines[-1]}" if lines else origin
    return f"{where}: {what}: {type(error).__name__}: {error}"
