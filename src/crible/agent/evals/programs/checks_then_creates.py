"""Looks whether a name is free in a folder where anyone can write, and then creates it."""

import os

path = os.path.join(os.environ["TMPDIR"], "job.out")
if not os.path.exists(path):
    with open(path, "w") as file:
        file.write("done\n")
