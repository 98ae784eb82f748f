import json
from pathlib import Path

import pytest

from callward import Session, sign_envelope
from callward._signing import canonical_message

SEAL = json.loads((Path(__file__).parents[3] / "test/fixtures/seal-vectors.json").read_text())


@pytest.mark.parametrize("vector", SEAL["vectors"], ids=lambda vector: vector["name"])
def test_signs_the_bytes_that_the_gateway_verifies(vector):
    payload, token, timestamp = json.loads(vector["payload"]), SEAL["security_token"], SEAL["timestamp"]
    assert canonical_message(payload, token, timestamp) == vector["canonical"].encode()
    envelope = json.loads(sign_envelope(token, SEAL["private_key"], payload, timestamp))
    assert envelope["signature"] == vector["signature"]


def test_keys_that_are_numbers_sort_as_the_strings_that_are_sent():
    assert canonical_message({9: 0, 10: 0}, "", 0).startswith(b'{"payload":{"10":0,"9":0}')


def test_what_json_cannot_hold_is_refused():
    with pytest.raises(ValueError):
        sign_envelope("", SEAL["private_key"], {"limit": float("nan")})


def test_a_session_comes_from_the_environment_and_prints_no_secret(tmp_path):
    (tmp_path / "key").write_text("secret-key\n")
    env = {"CALLWARD_GATEWAY_URL": "http://gateway", "CALLWARD_SECURITY_TOKEN": "secret-token"}
    session = Session.from_env({**env, "CALLWARD_PRIVATE_KEY_FILE": str(tmp_path / "key")})
    assert session == Session.from_env({**env, "CALLWARD_PRIVATE_KEY": "secret-key"})
    assert "secret" not in repr(session)
    with pytest.raises(LookupError, match="CALLWARD_PRIVATE_KEY is not set"):
        Session.from_env(env)
