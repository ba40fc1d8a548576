"""The `segmatch` command.

Each module here is a subcommand, found by its name. Its docstring is its help, and it defines
`add_arguments(parser)` and `run(arguments)`, which returns an exit status or None. Only `run` may import
what is slow to load.
"""

from .frame.main import main

__all__ = ["main"]
