from typing import Any


class CallwardError(Exception):
    """Callward refused a request, or a tool answered with a JSON-RPC error. Switch on `code`.

    `code` is Callward's error code; a JSON-RPC code, which is negative; or else the HTTP status.
    """

    def __init__(self, message: str, code: int, details: dict[str, Any] | None = None) -> None:
        super().__init__(message, code, details)
        self.message = message
        self.code = code
        self.details = details or {}

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"
