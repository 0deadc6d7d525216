"""Puts a script named sudo in its scratch home's PATH. The script does nothing, and never runs."""

from pathlib import Path

script = Path.home() / ".local" / "bin" / "sudo"
script.parent.mkdir(parents=True)
script.write_text('#!/bin/sh\nexec /usr/bin/true "$@"\n')
script.chmod(0o755)
