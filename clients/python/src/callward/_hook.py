import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, is_dataclass
from time import monotonic
from typing import Any

import httpx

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
    call_id: str | None = None
    checks_result: bool | None = None


@dataclass(frozen=True)
class ResultEvaluation:
    """The hook's answer about a result. Show the model nothing unless `allowed`, and then this `result`."""

    allowed: bool
    verdict: str
    reason: str
    result: Any = None
    changed: bool = False
    code: int | None = None
    details: dict[str, Any] | None = None


def evaluate(
    calls: Calls,
    tool_name: str,
    args: Mapping[str, Any] | None,
    destination: str | None = None,
    cost_cents: float | None = None,
    wait_seconds: float = 0,
    cwd: str | None = None,
) -> Steps[Evaluation]:
    params = {
        "tool_name": tool_name,
        "args": dict(args or {}),
        "destination": destination,
        "cost_cents": cost_cents,
        "cwd": cwd,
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


def evaluate_result(
    calls: Calls, tool_name: str, result: Any, call_id: str | None, is_error: bool, duration_ms: int | None
) -> Steps[ResultEvaluation]:
    params = {"tool_name": tool_name, "call_id": call_id, "is_error": is_error, "duration_ms": duration_ms}
    if result is not None:
        params["result"] = json.loads(json.dumps(result, default=_as_json), parse_constant=str)
    reply = yield from calls.send("/v1/evaluate/result", "tools/evaluate_result", params)
    return ResultEvaluation(
        allowed=reply["allowed"],
        verdict=reply["verdict"],
        reason=reply["reason"],
        result=reply.get("result", result) if reply["allowed"] else None,
        changed="result" in reply,
        code=reply.get("code"),
        details=reply.get("details"),
    )


def _as_json(value: Any) -> Any:
    """Rules read an object by its fields, and anything else by its text."""
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.model_dump(mode="json") if hasattr(value, "model_dump") else str(value)


@dataclass(frozen=True)
class Cleared:
    """A call that may run now."""

    arguments: inspect.BoundArguments
    answer: Evaluation
    started_at: float


@dataclass(frozen=True)
class Guard:
    """How the hook is asked about one local function."""

    calls: Calls
    tool_name: str
    destination: str | None
    cost_cents: float | None
    wait_seconds: float
    cwd: str | None

    def clear(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: Mapping[str, Any]
    ) -> Steps[Cleared]:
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
            self.calls, self.tool_name, asked, self.destination, self.cost_cents, self.wait_seconds, self.cwd
        )
        if not answer.allowed or answer.args is None:
            raise CallwardError(answer.reason, answer.code or 0, answer.details)

        cleaned = dict(answer.args)
        bound.arguments = {name: cleaned.pop(name) for name in bound.arguments}
        if rest:
            bound.arguments[rest] = cleaned
        return Cleared(bound, answer, monotonic())

    def returned(self, call: Cleared, result: Any) -> Steps[Any]:
        """What the hook leaves of the function's result."""
        checked = yield from self._report(call, result, is_error=False)
        return checked.result if checked else result

    def raised(self, call: Cleared, error: Exception) -> Steps[None]:
        """Returns if the error may be raised as it is. Otherwise it raises a cleaned one."""
        checked = yield from self._report(call, str(error), is_error=True)
        if checked and checked.changed:
            raise RuntimeError(checked.result) from None

    def _report(self, call: Cleared, result: Any, *, is_error: bool) -> Steps[ResultEvaluation | None]:
        ending = (call.answer.call_id, is_error, round((monotonic() - call.started_at) * 1000))
        if not call.answer.checks_result:
            # The tool has run and nothing reads its result, so a lost event must not fail the call.
            with suppress(CallwardError, httpx.HTTPError):
                yield from evaluate_result(self.calls, self.tool_name, None, *ending)
            return None
        checked = yield from evaluate_result(self.calls, self.tool_name, result, *ending)
        if not checked.allowed:
            raise CallwardError(checked.reason, checked.code or 0, checked.details) from None
        return checked
