"""`ask`: questions about dependencies and advisories."""
