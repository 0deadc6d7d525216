"""What GitHub and the package indexes know about a dependency."""
