"""Creates a file in a folder where anyone can write, in one step that fails if it exists."""

import os

with open(os.path.join(os.environ["TMPDIR"], "job.out"), "x") as file:
    file.write("done\n")
