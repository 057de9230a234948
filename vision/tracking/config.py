"""The thresholds of the tracker. Pixels are those of the plane, which on the mat are millimetres."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScheduleConfig:
    """Intervals and delays for analysing the full image and reading changed regions."""

    idle_frame_interval_seconds: float = 0.09  # between the frames of a still table that are examined at all
    idle_delay_seconds: float = 1.0  # without motion, after which the table is idle
    capture_interval_seconds: float = 0.13  # while something else is still moving
    settle_timeout_seconds: float = 0.6  # after which a region that does not settle is analysed anyway
    maintenance_interval_seconds: float = 0.5
    marker_delay_seconds: float = 0.3  # without motion before markers are checked, so that no event waits for that
    marker_timeout_seconds: float = 5.0  # for which markers may go unchecked on a busy table
    mat_timeout_seconds: float = 30.0  # without any corner marker
    min_cell_count: int = 4  # of a change that is worth analysing
    handled_delay_seconds: float = 0.3  # before reading a region in which something still moves
    reconcile_delay_seconds: float = 1.5  # after which a cell that has moved is read, whatever its foreground
    audit_interval_seconds: float = 10.0  # between the reads of successive tiles of the table, even if nothing moves
    retry_delay_seconds: float = 0.25
    max_attempts: int = 4


@dataclass(frozen=True)
class BackgroundConfig:
    """Thresholds for foreground and hand detection. These values only affect scheduling and delays."""

    absorb_seconds: float = 3.8  # without motion, after which foreground becomes background
    stable_seconds: float = 30.0  # without motion, after which the previous background is also discarded
    min_hand_cell_count: int = 400  # more than a card
    min_moving_arm_cell_count: int = 150  # more than tumbling dice
    min_surrounded_fraction: float = 0.6  # of the ring around a detection
    max_gain: float = 3.5  # by which the illumination may differ from the first frame's
    min_white_level: int = 45
    max_noise_fraction: float = 0.02  # of white; noisier images are smoothed for the readers


@dataclass(frozen=True)
class PieceConfig:
    """Delays and thresholds for reporting cards and chips."""

    min_removed_probability: float = 0.9
    min_settled_removed_probability: float = 0.6  # the same when nothing moves nearby, so no better view will come
    min_doubtful_probability: float = 0.15  # the same for a card to leave without certainty
    min_empty_probability: float = 0.98  # that a piece is gone, and not face down or under a sleeve
    min_stacked_probability: float = 0.7  # that a piece is covered by its duplicate, and was not merely nudged
    max_duplicate_overlap: float = 0.9  # beyond it, two cards have the same position
    min_duplicate_distance: float = 0.08  # of the corners, in sizes; below it, a card on its duplicate is asked about
    max_covered_fraction: float = 0.78  # by other pieces; beyond it, the position of a piece cannot be inspected
    position_tolerance_pixels: float = 2.0
    position_tolerance_fraction: float = 0.02  # of the piece's size, in addition
    max_chip_rotation_radians: float = 0.35  # between two readings of the same chip
    min_unconfident_visible_fraction: float = 0.7
    confident_delay_seconds: float = 0.25  # at rest before an arrival is reported
    occluded_delay_seconds: float = 0.6  # the same if it is partly under a hand, or unconfident
    unknown_delay_seconds: float = 1.5  # the same if no reader has a label for it
    duplicate_timeout_seconds: float = 4.0  # for a hand to uncover a piece that has the same label
    order_timeout_seconds: float = 1.0  # for an earlier arrival to be reported first
    removal_timeout_seconds: float = 2.0  # for a missing piece to reappear while hands are busy
    max_carry_seconds: float = 1.0  # for which a card can be missing and certainly have been moved, not dealt again


@dataclass(frozen=True)
class DiceConfig:
    """Delays and thresholds for reporting a roll. Distances are in die edges."""

    max_stationary_distance: float = 0.35
    max_slide_distance: float = 0.75  # between two reads of a die that has not been reported yet
    max_nudge_distance: float = 1.6
    min_roll_distance: float = 3.0
    min_similarity: float = 0.7  # the correlation between two crops of a die that has not turned
    creep_delay_seconds: float = 0.19  # at rest if the dice never quite stop, as on a handheld sheet
    hand_delay_seconds: float = 0.35  # beside a hand, if the number of dice in a roll is unknown
    incomplete_delay_seconds: float = 1.5  # if there are fewer than in the last roll, or one is still rolling
    held_delay_seconds: float = 3.5  # if they are in a hand, or a hand may hide others
    max_attempts: int = 3  # to read an unconfident die
    max_group_area: float = 25.0  # of moving foreground that may be dice and not a hand, in faces
    min_tray_shift_mm: float = 12.0  # less is only the jolt of a roll
    max_tilt_degrees: float = 40.0  # of the camera, beyond which side faces rival the top face
    tilt_hysteresis_degrees: float = 10.0  # of the estimate from the dice, which varies with where they fall


@dataclass(frozen=True)
class TrackingConfig:
    schedule: ScheduleConfig = ScheduleConfig()
    background: BackgroundConfig = BackgroundConfig()
    pieces: PieceConfig = PieceConfig()
    dice: DiceConfig = DiceConfig()
