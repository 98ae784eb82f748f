"""Signed tool calls and policy checks through a Callward gateway."""

from ._async import AsyncClient, AsyncGateway
from ._errors import CallwardError
from ._hook import Evaluation, ResultEvaluation
from ._session import Session
from ._signing import generate_key_pair, sign_envelope
from ._sync import Client, Gateway

__all__ = [
    "AsyncClient",
    "AsyncGateway",
    "CallwardError",
    "Client",
    "Evaluation",
    "Gateway",
    "ResultEvaluation",
    "Session",
    "generate_key_pair",
    "sign_envelope",
]
