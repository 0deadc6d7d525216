"""Users, tokens and enrollment, and who may see which project."""
