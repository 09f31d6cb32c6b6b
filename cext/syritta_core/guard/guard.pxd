cimport cython
from libc cimport math

from syritta_core cimport geometry
from syritta_core.guard.braking cimport Braking
from syritta_core.guard.envelope cimport Envelope
from syritta_core.motion cimport Motion
from syritta_core.readings cimport Status

cdef int BLIND, BUMPER, DISTANCE_LIMIT, LOW_BATTERY, MOTORS_OFF, NO_TARGET, NOT_FINITE, OBSTACLE, OUT_OF_RANGE
cdef int RUNNING, SCAN_STALE, STALL, STATUS_STALE, STOP_BUTTON, TARGET_LOST, TIME_LIMIT, WRONG_SPEED
cdef int CLEAR_PATH, NEAR_OBSTACLE, WRONG_REPORTS, LOW_REPORTS, BLIND_SCANS, CLAMPED_TICKS, BISECTIONS
cdef long long STATUS_EXPIRY, SCAN_EXPIRY, TARGET_EXPIRY, COMMAND_EXPIRY
cdef double DEGREE, BLIND_SHARE


@cython.final
cdef class Guard:
    cdef readonly Braking braking
    cdef readonly int outcome, speed_mm, turn_deg
    cdef readonly double speed, turn_rate, wanted_speed, wanted_turn_rate
    cdef readonly bint reported, driving
    cdef readonly bint restrained  # the wish would not leave room to stop
    cdef Envelope speeds, turn_rates
    cdef double max_speed, min_speed, max_turn_rate, min_battery, distance_limit, x, y, distance
    cdef long long wait_limit, time_limit, wake_time, status_time, scan_time, drive_time, command_time
    cdef bint awake, scanned
    cdef int wrong_reports, low_reports, blind_scans, clamped_ticks

    cpdef void halt(self, int outcome)

    @cython.locals(reports=double, speed_fits=bint, turn_fits=bint)
    cpdef void on_status(self, Status status)
    cpdef void on_scan(self, long long time, double blind_ahead)
    cpdef void on_command(self, long long now, double speed, double turn_rate, bint clamped)
    cpdef void check_clock(self, long long now, bint needs_scans, long long target_time)

    @cython.locals(speed=double, turn_rate=double, hindrance=int, allowed=double, _=int)
    cpdef void limit(self, Motion robot)
    cdef void _allow(self, double speed, double turn_rate)

    @cython.locals(size=double)
    cdef int _whole(self, double value, double most)
