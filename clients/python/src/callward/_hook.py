import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any

from ._calls import Calls
from ._errors import CallwardError
from ._steps import Pause, Steps

APPROVAL_PENDING = 2101
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 5.0


@dataclass(frozen=True)
class Evaluation:
    """The answer of the evaluate hook. Run the tool only if `allowed`, and then with these `args`."""

    allowed: bool
    verdict: str
    reason: str
    args: dict[str, Any] | None = None
    code: int | None = None
    approval_id: str | None = None
    details: dict[str, Any] | None = None


def evaluate(
    calls: Calls,
    tool_name: str,
    args: Mapping[str, Any] | None,
    destination: str | None = None,
    cost_cents: float | None = None,
    wait_seconds: float = 0,
) -> Steps[Evaluation]:
    params = {
        "tool_name": tool_name,
        "args": dict(args or {}),
        "destination": destination,
        "cost_cents": cost_cents,
    }
    given = {name: value for name, value in params.items() if value is not None}
    deadline = monotonic() + wait_seconds
    pause = FIRST_PAUSE_SECONDS
    while True:
        reply = yield from calls.send("/v1/evaluate", "tools/evaluate", given)
        left = deadline - monotonic()
        if reply.get("code") != APPROVAL_PENDING or left <= 0:
            return Evaluation(**{name: reply.get(name) for name in Evaluation.__dataclass_fields__})
        yield Pause(min(pause, left))
        pause = min(pause * 2, LONGEST_PAUSE_SECONDS)


@dataclass(frozen=True)
class Guard:
    """How the hook is asked about one local function."""

    calls: Calls
    tool_name: str
    destination: str | None
    cost_cents: float | None
    wait_seconds: float

    def clear(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> Steps[inspect.BoundArguments]:
        """The arguments that the function may run with. Rules see each by its name, defaults included."""
        bound = inspect.signature(function).bind(*args, **kwargs)
        bound.apply_defaults()
        parameters = bound.signature.parameters.values()
        rest = next((each.name for each in parameters if each.kind is each.VAR_KEYWORD), "")
        extra = bound.arguments.pop(rest, {})
        if clash := extra.keys() & bound.arguments.keys():
            raise TypeError(f"two arguments are named {min(clash)!r}, and rules would see only one")

        asked = {**bound.arguments, **extra}
        answer = yield from evaluate(
            self.calls, self.tool_name, asked, self.destination, self.cost_cents, self.wait_seconds
        )
        if not answer.allowed or answer.args is None:
            raise CallwardError(answer.reason, answer.code or 0, answer.details)

        cleaned = dict(answer.args)
        bound.arguments = {name: cleaned.pop(name) for name in bound.arguments}
        if rest:
            bound.arguments[rest] = cleaned
        return bound
