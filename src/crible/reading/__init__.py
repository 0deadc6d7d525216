"""Static evidence: what a project's files say. Nothing that is read is ever run."""
