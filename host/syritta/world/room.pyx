# cython: cdivision=True
"""All that stands or walks in the room besides the shadower and the target."""

from libc.math cimport sqrt

from syritta.world.caster cimport box_corners


cdef inline double point_gap(double x, double y, Wall wall) noexcept:
    cdef double dx = wall.x1 - wall.x0, dy = wall.y1 - wall.y0
    cdef double share = ((x - wall.x0) * dx + (y - wall.y0) * dy) / (dx * dx + dy * dy + 1e-12)
    share = min(max(share, 0.0), 1.0)
    dx, dy = wall.x0 + share * dx - x, wall.y0 + share * dy - y
    return sqrt(dx * dx + dy * dy)


cdef double wall_gap(Body body, Wall wall):
    cdef double gap = min(body.gap_to(wall.x0, wall.y0), body.gap_to(wall.x1, wall.y1)), ahead, left, x, y
    for ahead in (body.front, -body.rear):
        for left in (body.half_width, -body.half_width):
            x, y = body.x + body.cos * ahead - body.sin * left, body.y + body.sin * ahead + body.cos * left
            gap = min(gap, point_gap(x, y, wall))
    return gap


cdef double box_gap(Body body, Box box):
    cdef double[4] x, y
    cdef double gap = 1e9
    cdef int side
    box_corners(box, x, y)
    for side in range(4):
        gap = min(gap, wall_gap(body, Wall(x[side], y[side], x[(side + 1) % 4], y[(side + 1) % 4])))
    return gap


def distance_to_fan(double x, double y, const double[:, :] path):
    """From a point to the nearest line between the origin and a point of the path."""
    cdef double least = 1e9
    cdef Py_ssize_t row
    for row in range(path.shape[0]):
        least = min(least, point_gap(x, y, Wall(0.0, 0.0, path[row, 0], path[row, 1])))
    return least


cdef int vacancy(int count) except -1:
    if count == CAPACITY:
        raise ValueError(f"a room holds at most {count} shapes of a kind")
    return count


cdef class Room:
    def add_circle(self, x, y, radius, vx=0.0, vy=0.0):
        self._circles[vacancy(self.circle_count)] = Circle(x, y, radius, vx, vy)
        self.circle_count += 1
        return self.circle_count - 1

    def replace_circle(self, int index, x, y, radius, vx=0.0, vy=0.0):
        if not 0 <= index < self.circle_count:
            raise IndexError(index)
        self._circles[index] = Circle(x, y, radius, vx, vy)

    def add_wall(self, x0, y0, x1, y1):
        self._walls[vacancy(self.wall_count)] = Wall(x0, y0, x1, y1)
        self.wall_count += 1

    def add_box(self, x, y, heading, length, width):
        self._boxes[vacancy(self.box_count)] = Box(x, y, heading, 0.5 * length, 0.5 * width)
        self.box_count += 1

    def shapes(self):
        """Lists of dicts, for drawing."""
        return {
            "circles": [self._circles[i] for i in range(self.circle_count)],
            "walls": [self._walls[i] for i in range(self.wall_count)],
            "boxes": [self._boxes[i] for i in range(self.box_count)],
        }

    cdef void paint(self, Caster caster, double seconds):
        cdef Wall wall
        cdef Box box
        cdef Circle circle
        for wall in self._walls[:self.wall_count]:
            caster.wall(wall.x0, wall.y0, wall.x1, wall.y1)
        for box in self._boxes[:self.box_count]:
            caster.box(box.x, box.y, box.heading, 2 * box.half_length, 2 * box.half_width)
        for circle in self._circles[:self.circle_count]:
            caster.circle(circle.x + circle.vx * seconds, circle.y + circle.vy * seconds, circle.radius)

    cdef double gap(self, Body body, double seconds, double least):
        """The smallest gap between the body and a shape, or `least` if none is nearer."""
        cdef Wall wall
        cdef Box box
        cdef Circle circle
        cdef double x, y, bound
        for wall in self._walls[:self.wall_count]:
            if point_gap(body.x, body.y, wall) < least + body.reach:
                least = min(least, wall_gap(body, wall))
        for box in self._boxes[:self.box_count]:
            bound = least + body.reach + box.half_length + box.half_width
            if (box.x - body.x) ** 2 + (box.y - body.y) ** 2 < bound * bound:
                least = min(least, box_gap(body, box))
        for circle in self._circles[:self.circle_count]:
            x, y = circle.x + circle.vx * seconds, circle.y + circle.vy * seconds
            bound = least + body.reach + circle.radius
            if (x - body.x) ** 2 + (y - body.y) ** 2 < bound * bound:
                least = min(least, body.gap_to(x, y) - circle.radius)
        return least
