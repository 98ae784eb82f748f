import json
import os
from base64 import urlsafe_b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote

from ._signing import generate_key_pair
from ._steps import Request, Steps


@dataclass
class Session:
    """All that an agent needs. Hand it this, never the launcher's key."""

    url: str
    security_token: str = field(repr=False)
    private_key: str = field(repr=False)

    @classmethod
    def from_env(cls, env: Mapping[str, str] = os.environ) -> Self:
        """The session that `callward session create -- COMMAND` gives to its command."""

        def variable(name: str) -> str:
            if value := env.get(name):
                return value
            raise LookupError(f"{name} is not set: start the agent with `callward session create -- COMMAND`")

        url, token = variable("CALLWARD_GATEWAY_URL"), variable("CALLWARD_SECURITY_TOKEN")
        key_file = env.get("CALLWARD_PRIVATE_KEY_FILE")
        key = Path(key_file).read_text().strip() if key_file else variable("CALLWARD_PRIVATE_KEY")
        return cls(url, token, key)

    @property
    def claims(self) -> dict[str, Any]:
        """What the token says. Only the gateway verifies it."""
        claims: dict[str, Any] = json.loads(urlsafe_b64decode(self.security_token.split(".")[1] + "=="))
        return claims

    @property
    def id(self) -> str:
        return str(self.claims["exec_id"])


def route(url: str, path: str) -> str:
    return url.rstrip("/") + path


def open_session(
    url: str,
    key: str,
    context: str,
    session_id: str | None,
    expires_at: datetime | None,
    sub: str | None,
    wid: str | None,
    allowed_tool_patterns: Sequence[str] | None,
    task: str | None,
    resumes: str | None,
) -> Steps[Session]:
    fields = {
        "security_context": context,
        "session_id": session_id,
        "expires_at": expires_at and expires_at.astimezone().isoformat(),
        "sub": sub,
        "wid": wid,
        "allowed_tool_patterns": allowed_tool_patterns,
        "task": task,
        "resumes": resumes,
    }
    return _with_new_key(url, "/v1/seal/sessions", fields, key)


def attest(url: str, proof: str, context: str) -> Steps[Session]:
    return _with_new_key(url, "/v1/seal/attest", {"workload_id": proof, "security_context": context})


def revoke_session(url: str, key: str, session_id: str) -> Steps[None]:
    yield Request("DELETE", route(url, f"/v1/seal/sessions/{quote(session_id, safe='')}"), token=key)


def _with_new_key(url: str, path: str, fields: Mapping[str, Any], key: str | None = None) -> Steps[Session]:
    public_key, private_key = generate_key_pair()
    given = {name: value for name, value in fields.items() if value is not None}
    grant = yield Request("POST", route(url, path), json.dumps({"public_key": public_key, **given}), key)
    return Session(url, grant["security_token"], private_key)
