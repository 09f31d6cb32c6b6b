"""What a Python is, and what it takes to compile for it. `syritta deploy` sends this file to the robot as a script."""

from __future__ import annotations

import json
import os
import platform
import shutil
import struct
import sys
import sysconfig
from pathlib import Path
from typing import Any


def survey() -> dict[str, Any]:
    compilers = [path for path in map(shutil.which, ("cc", "gcc", "clang")) if path]
    return {
        "python": sys.executable,
        "python_version": platform.python_version(),
        "bits": 8 * struct.calcsize("P"),
        "suffix": sysconfig.get_config_var("EXT_SUFFIX"),
        "triplet": sysconfig.get_config_var("MULTIARCH") or "",
        "glibc": platform.libc_ver()[1],
        "compiler": compilers[0] if compilers else None,
        "headers": headers(),
    }


def headers() -> dict[str, str]:
    """Python's C headers by their names, or none if they are not installed."""
    folder = Path(sysconfig.get_path("include"))
    if not (folder / "Python.h").exists():
        return {}
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.h")}
    # Debian's pyconfig.h only points to one for each architecture.
    specific = folder.parent / (sysconfig.get_config_var("MULTIARCH") or os.curdir) / folder.name / "pyconfig.h"
    if specific.exists():
        paths["pyconfig.h"] = specific
    return {name: paths[name].read_text(encoding="utf-8", errors="replace") for name in sorted(paths)}


if __name__ == "__main__":
    print(json.dumps(survey()))
