"""A model as source code: a C99 header with an evaluator, or a Python module."""

import json
import os
import re
import string
import textwrap
from collections.abc import Iterable
from pathlib import Path

from syritta_core.errors import InputError
from syritta_core.polynomial import FORMAT, VERSION, Polynomial
from syritta_fit import equation
from syritta_fit.files import write_text
from syritta_fit.modelfile import Model, laid_out, plain

TEMPLATE = Path(__file__).with_name("template.h")


def export(model: Model, path: str | os.PathLike[str], name: str | None = None) -> None:
    """Writes C or Python by the file's ending. C names begin with `name`, or else with the file's."""
    path = Path(path)
    if path.suffix.lower() == ".py":
        write_text(path, python_module(model))
    elif path.suffix.lower() in (".h", ".hpp"):
        stem = re.sub(r"[^A-Za-z0-9]+", "_", path.stem).strip("_")
        write_text(path, c_header(model, name or (stem if stem[:1].isalpha() else f"model_{stem}".strip("_"))))
    else:
        raise InputError(f"cannot export to {path}: the name must end in .h (C) or .py (Python)")


def exported(model: Model) -> Model:
    """What both kinds of export hold: the model less its standard errors and any unknown fields."""
    Polynomial(model)
    model = plain(model)

    def signal(item: Model) -> Model:
        optional = {key: item[key] for key in ("centre", "noise") if item.get(key)}
        return {"name": item["name"], "unit": item.get("unit", ""), **optional}

    def output(item: Model) -> Model:
        limits: Model = {side: item[side] for side in ("floor", "ceiling") if side in item}
        return {**signal(item), **limits, "terms": list(map(term, item["terms"]))}

    def term(item: Model) -> Model:
        err = {} if item.get("err") is None else {"err": item["err"]}
        return {"coefficient": item["coefficient"], "factors": item["factors"], **err}

    return {
        "format": FORMAT,
        "version": VERSION,
        "sample_period": model.get("sample_period"),
        "inputs": [{**signal(item), "low": item["low"], "high": item["high"]} for item in model["inputs"]],
        "outputs": list(map(output, model["outputs"])),
        "notes": model.get("notes", {}),
    }


def python_module(model: Model) -> str:
    def literal(value: object) -> str:
        if not isinstance(value, str):
            return repr(value).replace("e+", "e")
        return repr(value) if value.count('"') > value.count("'") else json.dumps(value, ensure_ascii=False)

    body = "MODEL = " + laid_out(exported(model), literal, last_comma=",")
    long_lines = "# ruff: noqa: E501\n" if max(map(len, body.split("\n"))) > 120 else ""
    title = '"""A polynomial model, written by `syritta export`. Export again instead of editing."""'
    return f"{long_lines}{title}\n\n{body}\n"


def c_header(model: Model, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise InputError(f"{name!r} cannot begin a C name: use a letter, then letters, digits or _")
    model = exported(model)
    table = Polynomial(model)
    terms = [term for output in model["outputs"] for term in output["terms"]]
    factors = [factor for term in terms for factor in term["factors"]]
    units = [item["unit"] for item in model["inputs"] + model["outputs"]]
    notes = re.findall(".{1,80}", json.dumps(model["notes"]))
    coefficients = [
        f"{float(row.coefficient)!r}, /* {_c_comment(f'{row.output}: {row.term}')} */" for row in equation.rows(model)
    ]
    columns = [table.signal_names.index(signal) for signal, _ in factors]

    def limits(side: str, unlimited: str) -> list[str]:
        return _c_numbers(float(output[side]) if side in output else unlimited for output in model["outputs"])

    arrays = [
        ("char *const", "names", "Of each signal, in UTF-8", [*map(_c_string, table.signal_names)]),
        ("char *const", "units", "Of each input and output", [*map(_c_string, units)]),
        ("double", "low", "The least value of each input in training", _c_numbers(table.low)),
        ("double", "high", "The greatest value of each input in training", _c_numbers(table.high)),
        ("double", "centres", "Taken from each signal before it is used", _c_numbers(table.centres)),
        ("double", "floors", "The least that each output can be", limits("floor", "-DBL_MAX")),
        ("double", "ceilings", "The most that each output can be", limits("ceiling", "DBL_MAX")),
        ("double", "coefficients", "Of each term", coefficients or ["0"]),
        (
            "double",
            "err",
            "Error reduction ratios; -1 if not known",
            _c_numbers(float(t.get("err", -1)) for t in terms),
        ),
        ("long", "first_term", "Of each output, and one past the last", _c_numbers(table.first_term)),
        ("long", "first_factor", "Of each term, and one past the last", _c_numbers(table.first_factor)),
        ("short", "factor_signals", "The signal of each factor", _c_numbers(columns)),
        ("short", "factor_lags", "The lag of each factor", _c_numbers(lag for _, lag in factors)),
        ("char *const", "notes", "JSON in pieces, then a null pointer", [*map(_c_string, notes), "0"]),
    ]
    return string.Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        name=name,
        NAME=name.upper(),
        version=VERSION,
        period=table.sample_period or 0.0,
        inputs=table.input_count,
        outputs=table.output_count,
        signals=table.width,
        terms=len(terms),
        max_lag=table.max_lag,
        arrays="\n".join(
            f"/* {comment} */\nstatic const {kind} {name}_{array}[] = {{\n    " + "\n    ".join(lines) + "\n};"
            for kind, array, comment, lines in arrays
        ),
    )


def _c_numbers(values: Iterable[float | str]) -> list[str]:
    """Digits that round-trip. C has no empty arrays, so none becomes one unused zero."""
    return textwrap.wrap(", ".join(map(str, values)) or "0", 100, break_on_hyphens=False)


def _c_string(text: str) -> str:
    """Octal escapes keep out quotes, backslashes, trigraphs and any doubt about the source's encoding."""
    escaped = re.sub(rb'[^ -~]|["\\?]', lambda hit: b"\\%03o" % hit[0][0], text.encode())
    return '"' + escaped.decode().replace("\\042", '\\"') + '",'


def _c_comment(text: str) -> str:
    return re.sub(r"[^ -~]|[*/\\?]", "_", text)
