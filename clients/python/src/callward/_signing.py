import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from time import time
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def generate_key_pair() -> tuple[str, str]:
    """An Ed25519 (public, private) pair, each 32 raw bytes in base64. Make one for each session."""
    key = Ed25519PrivateKey.generate()
    return b64encode(key.public_key().public_bytes_raw()).decode(), b64encode(
        key.private_bytes_raw()
    ).decode()


def canonical_message(payload: Mapping[str, Any], security_token: str, timestamp: int) -> bytes:
    message = {"payload": payload, "security_token": security_token, "timestamp": timestamp}
    # As the gateway will read it: keys such as 9 and 10 must be strings before they are sorted.
    as_sent = json.loads(json.dumps(message, allow_nan=False))
    text = json.dumps(as_sent, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    # Half of a surrogate pair has no UTF-8, and stays an escape.
    return text.encode("utf-8", "backslashreplace")


def sign_envelope(
    security_token: str, private_key: str, payload: Mapping[str, Any], timestamp: int | None = None
) -> str:
    """The text of an envelope around one JSON-RPC request. It works once, within 30 s of `timestamp`."""
    seconds = int(time()) if timestamp is None else timestamp
    key = Ed25519PrivateKey.from_private_bytes(b64decode(private_key))
    signature = key.sign(canonical_message(payload, security_token, seconds))
    return json.dumps(
        {
            "protocol": "seal/v1",
            "security_token": security_token,
            "signature": b64encode(signature).decode(),
            "timestamp": seconds,
            "payload": payload,
        }
    )
