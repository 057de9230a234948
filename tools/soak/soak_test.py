"""Play rounds of all five games on one table without a restart, and compute the soak test's metrics."""

import os
import random
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from unittest import mock

from firmware.kit.deck import DECK_FACES
from firmware.rules.game import Setup
from firmware.rules.games import find_game
from firmware.rules.seats import SEATS
from firmware.sim.player_actions import DISTURBANCES, Disturbance
from firmware.sim.rendering.effects import EFFECT_GROUPS, EFFECTS, apply_effects
from firmware.sim.scene import Scene
from firmware.storage.boards import get_default_board
from hal.audio.espeak import EspeakEngine
from hal.protocols import DeviceError
from tools.benchmark.metric import Metric
from tools.evaluation.speech_duration import get_speech_seconds
from tools.soak.harness import SceneHarness
from tools.soak.players import RunStatistics, SimulatedPlayers
from vision.events import DiceRolled, Observation, PieceAdded, VisionEvent

GAMES = ("rock-n-roll-dice", "roulette", "croupier-and-his-players", "mind-robber", "high-stakes")
FULL_ACTION_COUNT = 10_000  # physical actions
FRAME_RATE = 15  # frames per second
DISTURBANCE_PROBABILITY = 0.25
_ACTIONS_PER_SESSION = 50  # of one game under one set of effects
_EFFECT_PROBABILITY = 0.35  # for each group of effects
_START_DISTURBANCE_PROBABILITY = 0.25  # of a late overlay, and of cards in the first frame
_SAMPLED_TURN_COUNT = 201  # per game, sampled from the whole run


@dataclass(frozen=True)
class SoakRound:
    memory_mb: float
    open_file_count: int
    ms_per_action: float


@dataclass(frozen=True)
class SoakTest:
    run_statistics: RunStatistics
    disturbance_counts: Counter[Disturbance]
    disturbed_action_count: int
    rounds: list[SoakRound]
    effects: Counter[str]  # number of actions under each effect
    headless_action_count: int
    max_false_hand_seconds: float

    @property
    def action_count(self) -> int:
        return self.run_statistics.action_counts.total()


def create_setup(name: str, player_count: int, **options: int | str) -> Setup:
    game = find_game(name)
    return Setup(game, SEATS[:player_count], options, get_default_board(game.name))


def run_soak_test(
    data_directory: Path,
    action_count: int,
    seed: int,
    should_check_arrival: bool = True,
    minutes: float = float("inf"),
    on_round_end: Callable[[SoakTest], None] = lambda soak_test: None,
    games: Sequence[str] = GAMES,
) -> SoakTest:
    rng = random.Random(seed)
    start_time = time.monotonic()
    scene = Scene(DISTURBANCE_PROBABILITY, seed, FRAME_RATE)
    with (
        mock.patch("secrets.choice", random.Random(seed).choice),  # the table's own draws, so that a seed repeats
        SceneHarness(data_directory, scene, should_drop_frames=True) as harness,
    ):
        harness.actions.has_severe_disturbances = True
        effect_counts = Counter[str]()
        headless_count = 0
        if not should_check_arrival:
            harness.observation_filter = BaselineArrivalFilter()
        players = SimulatedPlayers(harness, seed)
        actions = harness.actions
        rounds = list[SoakRound]()
        session_length = min(_ACTIONS_PER_SESSION, -(-action_count // len(games)))
        while True:
            previous_count = actions.action_count
            cpu_start = time.process_time()
            for name in games:
                effects = [rng.choice(list(group)) for group in EFFECT_GROUPS if rng.random() < _EFFECT_PROBABILITY]
                apply_effects(harness.scene, effects)
                harness.peripherals.has_display = 2 * headless_count > actions.action_count
                first_action_index = actions.action_count
                fault_count = len(players.statistics.faults)
                while (remaining_count := first_action_index + session_length - actions.action_count) > 0:
                    is_scene_reused = actions.action_count > first_action_index
                    setup = create_setup(name, rng.randint(2, 6))
                    is_overlay_delayed = not is_scene_reused and rng.random() < _START_DISTURBANCE_PROBABILITY
                    leftover_count = rng.randint(1, 5) * (rng.random() < _START_DISTURBANCE_PROBABILITY)
                    players.play_game(
                        setup, remaining_count, is_overlay_delayed, rng.sample(list(DECK_FACES), leftover_count)
                    )
                players.statistics.faults[fault_count:] = [
                    f"{fault} ({', '.join(effects)})" for fault in players.statistics.faults[fault_count:]
                ]
                effect_counts.update(dict.fromkeys(effects, actions.action_count - first_action_index))
                headless_count += 0 if harness.peripherals.has_display else actions.action_count - first_action_index
            rounds.append(
                _measure_round(1000 * (time.process_time() - cpu_start) / (actions.action_count - previous_count))
            )
            soak_test = SoakTest(
                players.statistics,
                actions.disturbance_counts,
                actions.disturbed_action_count,
                rounds,
                effect_counts,
                headless_count,
                harness.max_false_hand_seconds,
            )
            on_round_end(soak_test)
            if soak_test.action_count >= action_count or time.monotonic() - start_time > 60 * minutes:
                return soak_test


def compute_metrics(soak_test: SoakTest) -> Iterator[Metric]:
    run_statistics = soak_test.run_statistics
    action_count = soak_test.action_count
    event_summary = (
        f"{run_statistics.physical_event_counts.total():,} events acted out, "
        f"{run_statistics.manual_event_counts.total():,} with no physical form"
    )
    yield Metric("physical events", action_count, "", event_summary)
    yield Metric("wrong, phantom, doubled or silently missed", len(run_statistics.faults), "", max_value=0)
    yield Metric("questions and complaints", 100 * len(run_statistics.questions) / action_count, "in 100", max_value=2)
    yield Metric('longest on "hand" with no hand there', soak_test.max_false_hand_seconds, "s", max_value=5)
    yield Metric("events with no display", 100 * soak_test.headless_action_count / action_count, "in 100")
    if action_count >= 10 * _ACTIONS_PER_SESSION:
        yield Metric("untidy events", 100 * soak_test.disturbed_action_count / action_count, "in 100", min_value=20)
    for kind in DISTURBANCES:
        yield Metric(
            f"untidy: {kind}",
            soak_test.disturbance_counts[kind],
            "",
            min_value=100 if action_count >= FULL_ACTION_COUNT else None,
        )
    for effect in EFFECTS:
        yield Metric(
            f"under {effect}",
            soak_test.effects[effect],
            "",
            min_value=100 if action_count >= FULL_ACTION_COUNT else None,
        )
    yield from _check_stability(soak_test.rounds[1:])  # the first round fills the caches
    yield from _measure_speech(run_statistics)


def _check_stability(rounds: list[SoakRound]) -> Iterator[Metric]:
    if half_count := len(rounds) // 2:
        for description, field_name, max_ratio in (
            ("memory", "memory_mb", 1.1),
            ("open files", "open_file_count", 1),
            ("time", "ms_per_action", 1.25),
        ):
            early_median, late_median = (
                statistics.median(getattr(soak_round, field_name) for soak_round in round_subset)
                for round_subset in (rounds[:half_count], rounds[-half_count:])
            )
            yield Metric(
                f"{description}, late over early",
                late_median / max(early_median, 1),
                "times",
                f"{early_median:.0f}, then {late_median:.0f}",
                max_value=max_ratio,
            )


def _measure_speech(run_statistics: RunStatistics) -> Iterator[Metric]:
    try:
        EspeakEngine()
    except DeviceError:
        return

    for name, turns in run_statistics.turns.items():
        sampled_turns = random.Random(0).sample(turns, min(len(turns), _SAMPLED_TURN_COUNT))
        median = statistics.median(sum(map(get_speech_seconds, turn)) for turn in sampled_turns)
        yield Metric(f"voice in the median turn of {name}", median, "s", max_value=10 if name == "high-stakes" else 5)


def _measure_round(ms_per_action: float) -> SoakRound:
    """Return the process's memory and open file count, which are 0 on systems without /proc."""
    process_directory = Path("/proc/self")
    if not process_directory.exists():
        return SoakRound(0, 0, ms_per_action)
    page_count = int((process_directory / "statm").read_text().split()[1])
    return SoakRound(
        page_count * os.sysconf("SC_PAGE_SIZE") / 1e6, len(list((process_directory / "fd").iterdir())), ms_per_action
    )


class BaselineArrivalFilter:
    """A baseline without arrival detection: every piece is reported as added whenever the table becomes still."""

    def __init__(self) -> None:
        self._is_still = True

    def __call__(self, observation: Observation) -> Observation:
        was_still = self._is_still
        self._is_still = observation.activity == "still"
        events: list[VisionEvent] = [
            event for event in observation.events if not isinstance(event, PieceAdded | DiceRolled)
        ]
        if self._is_still and not was_still:
            events += [*map(PieceAdded, observation.pieces), DiceRolled(observation.dice)]
        return replace(observation, events=tuple(events))
