"""The local store of known vulnerabilities, and matching against it."""
