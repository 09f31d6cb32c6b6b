cimport cython

cdef int CONVINCING_SIZE

cpdef int unsigned16(bytearray buffer, int at) except? -1
cpdef int signed16(bytearray buffer, int at) except? -1


cdef class Framer:
    cdef readonly bytearray buffer
    cdef readonly int head, body, length
    cdef readonly long long packets, corrupt
    cdef bytes _data
    cdef Py_ssize_t _taken  # of _data
    cdef int _start, _end  # what is still to be looked at in the buffer
    cdef int _searched  # no convincing packet begins between _start and here

    cdef int size_at(self, int at, int available) except -1
    cdef bint intact(self, int at, int size) except -1
    cpdef void push(self, bytes data)

    @cython.locals(available=int, size=int)
    cpdef bint next(self) except -1

    cpdef Py_ssize_t waiting(self) except -1

    @cython.locals(data=bytes, buffer=bytearray, taken=Py_ssize_t, start=int, kept=int, count=int, i=int)
    cdef bint _refill(self) except -1

    @cython.locals(settled=bint, at=int, size=int)
    cdef bint _overtaken(self) except -1
