"""The one place that deals with JSON of the wrong shape, so that adapters need not.

An adapter reads an answer as its API describes it. When that fails, or gives a result of the wrong
type, the outcome counts as unknown: a create is then looked for, never sent again blindly.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from plan_to_pr.core.errors import PlanToPrError, Transient, UsageError
from plan_to_pr.core.validation import describe_invalid

from .api import Api

_MISREADINGS = (
    *(LookupError, TypeError, AttributeError, ValueError),
    *(ArithmeticError, RecursionError, StopIteration),
)


def expect_odd_answers(adapter: object, api: Api, *protocols: type) -> None:
    """Guards each of the protocols' operations that `adapter` has."""
    for protocol in protocols:
        for name, declared in vars(protocol).items():
            if not name.startswith("_") and hasattr(adapter, name):
                setattr(adapter, name, _guarded(getattr(adapter, name), declared, api))


def _guarded(
    operation: Callable[..., Any], declared: Callable[..., Any], api: Api
) -> Callable[..., Any]:
    misreadings: tuple[type[Exception], ...] = (*_MISREADINGS, *api.library_errors)

    def guarded(*arguments: Any, **options: Any) -> Any:
        try:
            return _results_of(declared).validate_python([operation(*arguments, **options)])[0]
        except misreadings as error:
            raise _explained(error, declared.__name__, api) from error

    return guarded


@cache
def _results_of(declared: Callable[..., Any]) -> TypeAdapter[Any]:
    # In a list, since a dataclass alone takes no config from outside.
    result: Any = get_type_hints(declared)["return"]
    return TypeAdapter(list[result], config=ConfigDict(revalidate_instances="always"))


def _explained(error: BaseException, operation: str, api: Api) -> PlanToPrError:
    cause = describe_invalid(error) if isinstance(error, ValidationError) else repr(error)
    problem = f"{api.root} does not answer as {api.title}'s API ({operation}: {api.brief(cause)})."
    if operation == "check":
        return UsageError(problem, f"Check {api.setup.kind}.url.")
    return Transient(problem)
