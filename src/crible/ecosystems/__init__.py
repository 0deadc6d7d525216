"""Package names, version order, and one reader per manifest or lockfile format."""
