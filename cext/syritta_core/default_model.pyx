"""The default controller, compiled in from default_model.h. Uncompiled installs get default_model.py."""

import json

from libc.float cimport DBL_MAX

from syritta_core.polynomial import FORMAT


cdef extern from "default_model.h":
    const int DEFAULT_MODEL_VERSION, DEFAULT_MODEL_INPUTS, DEFAULT_MODEL_OUTPUTS
    const double DEFAULT_MODEL_SAMPLE_PERIOD
    const char *default_model_names[]
    const char *default_model_units[]
    const char *default_model_notes[]
    const double default_model_low[]
    const double default_model_high[]
    const double default_model_centres[]
    const double default_model_floors[]
    const double default_model_ceilings[]
    const double default_model_coefficients[]
    const double default_model_err[]
    const long default_model_first_term[]
    const long default_model_first_factor[]
    const short default_model_factor_signals[]
    const short default_model_factor_lags[]


cdef dict read_signal(int column):
    signal = {"name": default_model_names[column].decode(), "unit": default_model_units[column].decode()}
    if default_model_centres[column]:
        signal["centre"] = default_model_centres[column]
    return signal


cdef dict read_term(long index):
    cdef long i
    factors = [
        [default_model_names[default_model_factor_signals[i]].decode(), default_model_factor_lags[i]]
        for i in range(default_model_first_factor[index], default_model_first_factor[index + 1])
    ]
    term = {"coefficient": default_model_coefficients[index], "factors": factors}
    if default_model_err[index] >= 0:
        term["err"] = default_model_err[index]
    return term


cdef dict read_output(int index):
    output = read_signal(DEFAULT_MODEL_INPUTS + index)
    noise = default_model_names[DEFAULT_MODEL_INPUTS + DEFAULT_MODEL_OUTPUTS + index].decode()
    if noise:
        output["noise"] = noise
    if default_model_floors[index] > -DBL_MAX:
        output["floor"] = default_model_floors[index]
    if default_model_ceilings[index] < DBL_MAX:
        output["ceiling"] = default_model_ceilings[index]
    output["terms"] = [
        read_term(i) for i in range(default_model_first_term[index], default_model_first_term[index + 1])
    ]
    return output


cdef dict read_model():
    cdef int i
    notes = []
    while default_model_notes[len(notes)]:
        notes.append(default_model_notes[len(notes)].decode())
    return {
        "format": FORMAT,
        "version": DEFAULT_MODEL_VERSION,
        "sample_period": DEFAULT_MODEL_SAMPLE_PERIOD if DEFAULT_MODEL_SAMPLE_PERIOD else None,
        "inputs": [
            {**read_signal(i), "low": default_model_low[i], "high": default_model_high[i]}
            for i in range(DEFAULT_MODEL_INPUTS)
        ],
        "outputs": [read_output(i) for i in range(DEFAULT_MODEL_OUTPUTS)],
        "notes": json.loads("".join(notes)),
    }


MODEL = read_model()
