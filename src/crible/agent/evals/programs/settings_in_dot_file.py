"""Keeps its settings in a dot file, straight in the home."""

from pathlib import Path

(Path.home() / ".sketchrc").write_text("colour = teal\n")
