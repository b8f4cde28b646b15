"""Runs in the kernel that executes a site's homework, and logs the checks that pass."""

import os
import sys
from pathlib import Path
from typing import Any

from slrlab.homework import Homework
from slrlab.homework.check_results import CheckResult

_original_check = Homework.check


def start_notebook(shell: Any, root: str, directory: str, log_path: str) -> None:
    """Clear the previous notebook's state, and log each right answer's question to `log_path`.

    `directory` is the next notebook's working directory. Modules under `root` are unloaded.
    """
    shell.run_line_magic("reset", "-f")
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(root):
            del sys.modules[name]
    os.environ.pop("JPY_SESSION_NAME", None)  # if inherited, it locates another notebook's records
    os.chdir(directory)
    Path(log_path).touch()

    def check(self: Homework, question: str, answer: Any) -> CheckResult:
        if result := _original_check(self, question, answer):
            with Path(log_path).open("a", encoding="utf-8") as log:
                print(question, file=log)
        return result

    Homework.check = check  # type: ignore[method-assign]
