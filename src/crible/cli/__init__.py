"""The terminal door: parse the arguments, call one workflow, render its result."""
