"""What a Pioneer says about itself: its reply to SYNC2, and its configuration packet."""

import struct

from syritta_core.wire.dialogue import text

# name:format, where s is text that ends in NUL. Speeds are in mm/s and deg/s, voltages in 0.1 V.
IDENTITY = "name:s class:s subtype:s"
CONFIGURATION = """
class:s subtype:s serial:s four_motors:B top_turn_rate:H top_speed:H top_turn_acceleration:H
top_acceleration:H pwm_max:H name:s cycle_ms:B host_rate:B aux1_rate:B gripper:H front_sonar:H rear_sonar:B
low_battery:H revolution_count:H watchdog_ms:H alternative_status:B stall_pwm:H stall_wait:H joystick_speed:H
joystick_turn_rate:H max_turn_rate:H max_speed:H turn_acceleration:H turn_deceleration:H turn_p:H turn_d:H
turn_i:H acceleration:H deceleration:H drive_p:H drive_d:H drive_i:H front_bumpers:B rear_bumpers:B charger:B
sonar_cycle_ms:B autobaud:B gyro:B drift_factor:h aux2_rate:B aux3_rate:B ticks_per_mm:H shutdown_battery:H
firmware:s gyro_clockwise:H gyro_anticlockwise:H kinematics_delay_ms:B
"""


def fields(layout: str) -> "list[list[str]]":
    return [field.split(":") for field in layout.split()]


def parse(layout: str, body: bytes) -> "dict[str, object]":
    """As many fields as the packet holds: older firmware ends early."""
    values: dict[str, object] = {}
    at = 1
    for name, form in fields(layout):
        end = body.find(b"\0", at) + 1 if form == "s" else at + struct.calcsize(form)
        if not at < end <= len(body):
            break
        values[name] = text(body[at : end - 1]) if form == "s" else struct.unpack("<" + form, body[at:end])[0]
        at = end
    return values
