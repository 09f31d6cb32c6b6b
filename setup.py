"""Compiles every .pyx, and every .py that has a .pxd beside it.

SYRITTA_CHECKED=1 turns bounds checks on. SYRITTA_ONLY=TEXT builds only modules whose name holds TEXT.
"""

import os
import runpy
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

ROOTS = ["cext", "fit", "host"]
CHECKED = os.environ.get("SYRITTA_CHECKED") == "1"
ONLY = os.environ.get("SYRITTA_ONLY", "")
BUILD = "build/checked" if CHECKED else "build/fast"
RECIPE = runpy.run_path("host/syritta/deployment/recipe.py")
SHARED = RECIPE["SHARED"]


def extensions() -> list[Extension]:
    found = [Extension(SHARED, [f"{BUILD}/_cyutility.c"], extra_compile_args=["-O1", "-g0"])]
    for root in ROOTS:
        for source in RECIPE["compiled_sources"](Path(root)):
            found.append(
                Extension(
                    ".".join(source.relative_to(root).with_suffix("").parts),
                    [str(source)],
                    include_dirs=[str(source.parent)],
                    depends=[str(header) for header in source.parent.glob("*.h") if source.suffix == ".pyx"],
                    extra_compile_args=RECIPE["CORE_FLAGS" if root == "cext" else "FLAGS"],
                )
            )
    return [extension for extension in found if ONLY in extension.name]


Path(BUILD).mkdir(parents=True, exist_ok=True)
setup(
    ext_modules=cythonize(
        extensions(),
        build_dir=BUILD,
        include_path=ROOTS,
        shared_utility_qualified_name=SHARED,
        compiler_directives=RECIPE["directives"](CHECKED),
    ),
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": os.cpu_count()}},
)
