"""Runs tfmod from a clone: `python cli.py check`."""

from codemods.commands.main import main

if __name__ == "__main__":
    main()
