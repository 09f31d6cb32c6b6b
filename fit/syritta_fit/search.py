"""Choosing what the user left out."""

from syritta_fit.estimation import Problem


def search(request, pool, progress):
    recording = request.recording.centred(30)
    variables = request.variables(2, 2)
    return (
        recording,
        [
            Problem(recording, output, request.structure(output, request.degree or 3, variables), pool).estimate()
            for output in range(recording.output_count)
        ],
        {},
    )
