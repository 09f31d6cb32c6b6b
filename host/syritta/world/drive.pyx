"""A Pioneer's wheels: where it truly is, and where it thinks it is."""

from libc.math cimport M_PI, rint

from syritta_core cimport geometry

cdef double HEADING_COUNT = 2 * M_PI / 4096
cdef double TURN_RATE_COUNT = M_PI / 1800


cdef class Drive(Motion):
    def __init__(self, settings, plant, random):
        Motion.__init__(self, settings)
        self.odometry = Motion(settings)
        if plant.ideal:
            self.acceleration = self.deceleration = self.turn_acceleration = self.turn_deceleration = 1e9
            self.distance_scale = self.turn_scale = 1.0
            return
        self.acceleration = min(self.acceleration, plant.top_acceleration)
        self.deceleration = min(self.deceleration, plant.top_deceleration)
        self.turn_acceleration = min(self.turn_acceleration, plant.top_turn_acceleration_deg * M_PI / 180)
        self.turn_deceleration = self.turn_acceleration
        self.distance_scale = random.normal(1.0, plant.distance_scale_sd)
        self.turn_scale = random.normal(1.0, plant.turn_scale_sd)
        self.drift = random.normal(0.0, plant.drift_sd)

    cpdef void advance(self, double seconds):
        # The robot servos what it measures, so the odometry obeys the command and the truth strays.
        cdef Motion odometry = self.odometry
        cdef double x = odometry.x, y = odometry.y, heading = odometry.heading
        odometry.copy(self)
        odometry.x, odometry.y, odometry.heading = x, y, heading
        odometry.advance(seconds)
        self.speed, self.turn_rate = odometry.speed, odometry.turn_rate
        self.distance = odometry.distance * self.distance_scale
        self.turn = odometry.turn * self.turn_scale + self.drift * self.distance
        self.follow_arc(self.distance, self.turn)

    cpdef void halt(self):
        """Stops dead, as when the motors are cut."""
        self.speed = self.turn_rate = self.wanted_speed = self.wanted_turn_rate = 0.0

    cpdef void report(self, Status status):
        """Fills in pose and speeds, rounded as on the wire."""
        status.x = rint(self.odometry.x * 1000) / 1000
        status.y = rint(self.odometry.y * 1000) / 1000
        status.heading = geometry.wrap(rint(self.odometry.heading / HEADING_COUNT) * HEADING_COUNT)
        status.speed = rint(self.speed * 1000) / 1000
        status.turn_rate = rint(self.turn_rate / TURN_RATE_COUNT) * TURN_RATE_COUNT
