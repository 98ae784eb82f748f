from collections.abc import Mapping
from contextlib import suppress
from time import time
from typing import Any
from uuid import uuid4

from ._errors import CallwardError
from ._session import Session, route
from ._signing import sign_envelope
from ._steps import Request, Steps

RETRY_REFRESH_SECONDS = 60


class Calls:
    """The signed requests of one session."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._refresh_at = self._half_life()

    def call_tool(self, name: str, args: Mapping[str, Any] | None) -> Steps[dict[str, Any]]:
        return self._invoke("tools/call", {"name": name, "arguments": dict(args or {})})

    def list_tools(self) -> Steps[list[dict[str, Any]]]:
        tools: list[dict[str, Any]] = (yield from self._invoke("tools/list", {}))["tools"]
        return tools

    def refresh(self) -> Steps[None]:
        grant = yield self._signed("/v1/seal/refresh", "seal/refresh", {})
        self.session.security_token = grant["security_token"]
        self._refresh_at = self._half_life()

    def send(self, path: str, method: str, params: Mapping[str, Any]) -> Steps[Any]:
        if time() >= self._refresh_at:
            self._refresh_at = time() + RETRY_REFRESH_SECONDS
            # The token in hand may serve yet. If it does not, the request itself will say why.
            with suppress(CallwardError):
                yield from self.refresh()
        return (yield self._signed(path, method, params))

    def _invoke(self, method: str, params: Mapping[str, Any]) -> Steps[dict[str, Any]]:
        payload = (yield from self.send("/v1/invoke", method, params))["payload"]
        if "error" in payload:
            error = payload["error"]
            raise CallwardError(error["message"], error["code"], {"data": error.get("data")})
        result: dict[str, Any] = payload["result"]
        return result

    def _signed(self, path: str, method: str, params: Mapping[str, Any]) -> Request:
        # The random id is what tells two equal calls in one second from a replay.
        payload = {"jsonrpc": "2.0", "id": str(uuid4()), "method": method, "params": params}
        envelope = sign_envelope(self.session.security_token, self.session.private_key, payload)
        return Request("POST", route(self.session.url, path), envelope)

    def _half_life(self) -> float:
        claims = self.session.claims
        return float(claims["iat"] + claims["exp"]) / 2
