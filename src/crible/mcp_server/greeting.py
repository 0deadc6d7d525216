"""Answers a client's first questions while the SDK is still loading.

Importing the SDK takes longer than all the rest of a launch, and an editor shows no tool until it
has the list. The three answers here never vary, and a test holds them equal to the SDK's own.
Whatever is not plainly one of them is left to the SDK.
"""

from typing import Any

from crible.mcp_server.catalog import INSTRUCTIONS, SERVER_INFO

HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
STATELESS_VERSION = "2026-07-28"

_META = "io.modelcontextprotocol/"
_ABOUT = {
    "capabilities": {
        "prompts": {"listChanged": False},
        "resources": {"listChanged": False, "subscribe": False},
        "tools": {"listChanged": False},
    },
    "instructions": INSTRUCTIONS,
}
_STATELESS_ENVELOPE = {
    "cacheScope": "private",
    "resultType": "complete",
    "ttlMs": 0,
    "_meta": {f"{_META}serverInfo": SERVER_INFO},
}


def greet(request: dict[str, Any], opening: str, tools: list[dict[str, Any]]) -> Any:
    """The result for `request`, or None. `opening` is the method of the first one, if any."""
    method, params = request.get("method"), request.get("params", {})
    if not isinstance(params, dict) or "cursor" in params:
        return None
    if _is_stateless(params) and opening != "initialize":
        if method == "server/discover":
            return _ABOUT | {"supportedVersions": [STATELESS_VERSION]} | _STATELESS_ENVELOPE
        return {"tools": tools} | _STATELESS_ENVELOPE if method == "tools/list" else None
    if method == "initialize" and not opening and _is_handshake(params):
        return _ABOUT | {"protocolVersion": params["protocolVersion"], "serverInfo": SERVER_INFO}
    if method == "tools/list" and opening == "initialize" and not _is_stateless(params):
        return {"tools": tools}
    return None


def _is_handshake(params: dict[str, Any]) -> bool:
    match params:
        case {"capabilities": dict(), "clientInfo": {"name": str(), "version": str()}}:
            return params.get("protocolVersion") in HANDSHAKE_VERSIONS
    return False


def _is_stateless(params: dict[str, Any]) -> bool:
    meta = params.get("_meta")
    return (
        isinstance(meta, dict)
        and meta.get(f"{_META}protocolVersion") == STATELESS_VERSION
        and isinstance(meta.get(f"{_META}clientCapabilities"), dict)
    )
