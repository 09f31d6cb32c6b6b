"""What each package may import (docs/architecture.md)."""

import re
import subprocess
import sys

import pytest

from support import ROOT

STANDARD = set(sys.stdlib_module_names)
COMPILED_ONLY = {"cython", "libc", "cpython", "json"}
ONLY_WHEN_ASKED = {"jax", "optax", "matplotlib", "sklearn"}
ALLOWED = {
    "cext/syritta_core": {"syritta_core", "math", "array", "struct"},
    "firmware/syritta_onboard": STANDARD | {"syritta_onboard", "syritta_core", "serial", "machine", "micropython"},
    "fit/syritta_fit": STANDARD | {"syritta_fit", "syritta_core", "numpy", "scipy"} | ONLY_WHEN_ASKED,
}
FOR_TYPES_ONLY = re.compile(r"^if TYPE_CHECKING:.*\n(?:    .*\n|\n)*", re.MULTILINE)
IMPORT = re.compile(r"^\s*(?:from (\w+)[\w.]* c?import |c?import (\w+)[\w.]*(?:$|,| as |  #))", re.MULTILINE)


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_what_it_may(package):
    sources = [path for path in (ROOT / package).rglob("*") if path.suffix in (".py", ".pyx", ".pxd")]
    assert sources
    forbidden = {
        (path.name, name)
        for path in sources
        for name in map("".join, IMPORT.findall(FOR_TYPES_ONLY.sub("", path.read_text(encoding="utf-8"))))
        if name not in ALLOWED[package] and (path.suffix == ".py" or name not in COMPILED_ONLY)
    }
    assert forbidden == set()


def test_listing_the_commands_loads_no_heavy_library():
    script = "import sys; from syritta.cli import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "syritta.commands.run" in loaded
    assert {"numpy", "scipy", "pandas", "matplotlib", "jinja2", "jax", "pygame", "joblib"}.isdisjoint(loaded)


def test_fitting_loads_neither_the_host_nor_an_optional_library():
    script = "import sys, syritta_fit; syritta_fit.Narmax(1, 1, 1).fit(range(50), range(50)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {"syritta", *ONLY_WHEN_ASKED}.isdisjoint(loaded)
