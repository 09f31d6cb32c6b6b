# cython: cdivision=True
"""Learning one sample at a time, which array operations cannot do quickly. Callers check the shapes."""

import numpy as np

from libc.math cimport expf

cdef extern from *:
    # Tells the compiler that rows never overlap, so that it vectorises without checking.
    ctypedef float* row "float* __restrict"

# Beyond this a node's slope would sink into denormal numbers, which are a hundred times slower.
cdef float SATURATED = 20


cdef inline void forward(row below, row weights, row above, Py_ssize_t m, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i, j
    for j in range(n):
        above[j] = weights[m * n + j]
    for i in range(m):
        for j in range(n):
            above[j] += below[i] * weights[i * n + j]
    for j in range(n):
        above[j] = 1 / (1 + expf(-max(-SATURATED, min(SATURATED, above[j]))))


cdef inline void backward(
    row below, row weights, row deltas, row deltas_below, Py_ssize_t m, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef float total
    for i in range(m):
        total = 0
        for j in range(n):
            total += deltas[j] * weights[i * n + j]
        deltas_below[i] = total * below[i] * (1 - below[i])


cdef inline void adapt(
    row below, row weights, row changes, row deltas, Py_ssize_t m, Py_ssize_t n, float kept, bint apply
) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef float change
    for i in range(m + 1):
        for j in range(n):
            change = kept * changes[i * n + j] + below[i] * deltas[j]
            changes[i * n + j] = change
            if apply:
                weights[i * n + j] += change


def backpropagate(
    const Py_ssize_t[::1] sizes,
    float[::1] weights,
    float[::1] changes,
    const float[:, ::1] inputs,
    const float[:, ::1] targets,
    const Py_ssize_t[::1] order,
    float rate,
    float momentum,
    Py_ssize_t batch,
):
    """Eq. 5.2 to 5.12. Here a row is a sample."""
    cdef Py_ssize_t last = sizes.shape[0] - 1, count, sample, layer, j, at, waiting = 0
    # Each layer's outputs are followed by a constant 1, which the next layer's biases weigh.
    cdef float[:, ::1] outputs = np.ones((last + 1, np.max(sizes) + 1), np.float32)
    cdef float[:, ::1] deltas = np.zeros_like(outputs)
    cdef float output
    cdef bint apply
    with nogil:
        for count in range(order.shape[0]):
            sample = order[count]
            for j in range(sizes[0]):
                outputs[0, j] = inputs[sample, j]
            at = 0
            for layer in range(last):
                forward(&outputs[layer, 0], &weights[at], &outputs[layer + 1, 0], sizes[layer], sizes[layer + 1])
                at += (sizes[layer] + 1) * sizes[layer + 1]
            for j in range(sizes[last]):
                output = outputs[last, j]
                deltas[last, j] = rate * (targets[sample, j] - output) * output * (1 - output)
            apply = waiting + 1 == batch or count + 1 == order.shape[0]
            for layer in range(last - 1, -1, -1):
                at -= (sizes[layer] + 1) * sizes[layer + 1]
                if layer:
                    backward(
                        &outputs[layer, 0], &weights[at], &deltas[layer + 1, 0], &deltas[layer, 0],
                        sizes[layer], sizes[layer + 1],
                    )
                adapt(
                    &outputs[layer, 0], &weights[at], &changes[at], &deltas[layer + 1, 0],
                    sizes[layer], sizes[layer + 1], 1 if waiting else momentum, apply,
                )
            waiting = 0 if apply else waiting + 1


def organise(
    float[:, ::1] sensory,
    float[:, ::1] motor,
    const float[:, :] inputs,
    const float[:, :] targets,
    float spread,
    float rate,
):
    """Eq. 4.1 to 4.3, for the one nearest unit. A column is a unit or a sample."""
    cdef Py_ssize_t units = sensory.shape[1], sample, signal, unit, nearest
    cdef float[::1] squares = np.empty(units, np.float32)
    cdef float value, least
    with nogil:
        for sample in range(inputs.shape[1]):
            squares[:] = 0
            for signal in range(sensory.shape[0]):
                value = inputs[signal, sample]
                for unit in range(units):
                    squares[unit] += (sensory[signal, unit] - value) * (sensory[signal, unit] - value)
            nearest, least = 0, squares[0]
            for unit in range(1, units):
                if squares[unit] < least:
                    nearest, least = unit, squares[unit]
            value = expf(-least / spread)
            for signal in range(sensory.shape[0]):
                sensory[signal, nearest] += value * (inputs[signal, sample] - sensory[signal, nearest])
            for signal in range(motor.shape[0]):
                motor[signal, nearest] += rate * (targets[signal, sample] - motor[signal, nearest])
