"""`python -m crible` is the `crible` command."""

from crible.cli.main import main

if __name__ == "__main__":
    main()
