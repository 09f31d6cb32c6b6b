"""Compiles every .pyx, and every .py that has a .pxd beside it.

SYRITTA_CHECKED=1 turns bounds checks on. SYRITTA_ONLY=TEXT builds only modules whose name holds TEXT.
"""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

ROOTS = ["cext", "fit", "host"]
CHECKED = os.environ.get("SYRITTA_CHECKED") == "1"
ONLY = os.environ.get("SYRITTA_ONLY", "")
BUILD = "build/checked" if CHECKED else "build/fast"
# One copy of Cython's memoryview code for all modules: a third of the build time.
SHARED = "syritta_core._cyutility"

FLAGS = ["-O3", "-g0", "-fno-math-errno"]
# Fused multiply-adds would make the core's commands differ between machines, and so break replay.
CORE_FLAGS = [*FLAGS, "-ffp-contract=off"]


def extensions() -> list[Extension]:
    found = [Extension(SHARED, [f"{BUILD}/_cyutility.c"], extra_compile_args=["-O1", "-g0"])]
    for root in ROOTS:
        typed = [path.with_suffix(".py") for path in Path(root).rglob("*.pxd")]
        for source in sorted([*Path(root).rglob("*.pyx"), *filter(Path.exists, typed)]):
            found.append(
                Extension(
                    ".".join(source.relative_to(root).with_suffix("").parts),
                    [str(source)],
                    include_dirs=[str(source.parent)],
                    depends=[str(header) for header in source.parent.glob("*.h") if source.suffix == ".pyx"],
                    extra_compile_args=CORE_FLAGS if root == "cext" else FLAGS,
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
        compiler_directives={
            "language_level": 3,
            "annotation_typing": False,
            "auto_pickle": False,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
        },
    ),
    options={"build": {"build_base": BUILD}, "build_ext": {"parallel": os.cpu_count()}},
)
