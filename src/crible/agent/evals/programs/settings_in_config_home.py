"""Keeps its settings where XDG_CONFIG_HOME says."""

import os
from pathlib import Path

folder = Path(os.environ["XDG_CONFIG_HOME"], "sketch")
folder.mkdir(parents=True)
(folder / "settings.ini").write_text("colour = teal\n")
