"""The main job, in real time over pseudo-terminals."""

import re

from support import syritta_process


def test_the_demo_collects_fits_exports_drives_and_reports(syritta, tmp_path):
    result = syritta_process("demo", "--out", tmp_path, "--json").json
    assert result["arrived"]
    assert result["median_error_deg"] < 2
    assert result["clearance_m"] >= 0.10
    assert len(list((tmp_path / "runs").iterdir())) == 25
    assert "range_ratio" in (tmp_path / "coefficients.h").read_text()
    assert syritta("replay", result["files"]["log"]).code == 0

    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("true ones", "ERR", "From above", "From the target", "Commands"))
    assert not re.search(r'(src|href)="(?!data:)', page)
