"""Guard the only recursion in reading schemas: from a declaration into what it is made of."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

from wsdlhunter.wsdl.context import Context
from wsdlhunter.wsdl.schemas import Declaration

Ts = TypeVarTuple("Ts")
T = TypeVar("T")

MAX_DEPTH = 48  # Far beyond real schemas, and well within Python's stack.


class Descent:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._open: set[Declaration] = set()

    def into(self, declaration: Declaration, read: Callable[[*Ts], T], *args: *Ts) -> T | None:
        """Read a declaration, or report why that would not end and return None."""
        if declaration in self._open:
            self._context.report(f"{declaration[0].get('name')} is defined in terms of itself")
        elif len(self._open) >= MAX_DEPTH:
            self.report_too_deep()
        else:
            self._open.add(declaration)
            result = read(*args)
            self._open.remove(declaration)
            return result
        return None

    def report_too_deep(self) -> None:
        problem = f"groups and base types more than {MAX_DEPTH} deep were left out"
        self._context.report_cut(problem)
