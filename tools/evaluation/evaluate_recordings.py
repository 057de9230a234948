"""Run `croupier watch` on real recordings, and score its events against their ground truth."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

PROJECT_DIRECTORY = Path(__file__).parents[2]
DEFAULT_FOOTAGE_DIRECTORY = PROJECT_DIRECTORY.parent / "shared/footage/untuned"
# An event matches the ground truth in this range of delays. The labelled times are accurate to about 0.3 s.
MIN_DELAY_SECONDS = -1.0
MAX_DELAY_SECONDS = 6.0
MAX_ROLL_DELAY_SECONDS = 2.5  # the shortest interval between two labelled rolls is longer

JsonObject = dict[str, Any]


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    delays_seconds: list[float] = field(default_factory=list)  # of the arrivals that were reported
    errors: list[str] = field(default_factory=list)
    cpu_seconds: float = 0.0

    def __add__(self, other: "Score") -> "Score":
        delays_seconds = self.delays_seconds + other.delays_seconds
        cpu_seconds = self.cpu_seconds + other.cpu_seconds
        return Score(self.counts + other.counts, delays_seconds, self.errors + other.errors, cpu_seconds)

    def record_error(self, category: str, event: JsonObject) -> None:
        self.counts[category] += 1
        self.errors.append(f"{category}: {event['label']} at {event['at']:.1f} s")

    def format_summary(self) -> str:
        parts = [f"{category} {count}" for category, count in sorted(self.counts.items())]
        if self.delays_seconds:
            median, percentile_90 = np.percentile(self.delays_seconds, (50, 90))
            parts.append(f"median delay {median:.2f} s, 90th percentile {percentile_90:.2f} s")
        return ", ".join([*parts, f"CPU {self.cpu_seconds:.1f} s"])


def pop_match(events: list[JsonObject], expected: JsonObject, max_delay_seconds: float) -> JsonObject | None:
    """Remove and return the first of `events` that has the label of `expected` and an acceptable delay.

    A sure event takes precedence, because the label of a question about another card is only a guess.
    """
    for event in sorted(events, key=lambda event: not event["sure"]):
        if (
            event["label"] == expected["label"]
            and MIN_DELAY_SECONDS <= event["at"] - expected["at"] <= max_delay_seconds
        ):
            events.remove(event)
            return event
    return None


def pop_question(events: list[JsonObject], expected: JsonObject, max_delay_seconds: float) -> JsonObject | None:
    """Remove and return the first unconfident item of `events` at the time of `expected`, whatever its label."""
    for event in events:
        if not event["sure"] and pop_match(events, expected | {"label": event["label"]}, max_delay_seconds):
            return event
    return None


def score_events(score: Score, kind: str, events: list[JsonObject], expected_events: list[JsonObject]) -> None:
    """Count each of `expected_events` as reported, unconfident or missed, and the other `events` as false positives."""
    max_delay_seconds = MAX_ROLL_DELAY_SECONDS if kind == "rolls" else MAX_DELAY_SECONDS
    matches = [pop_match(events, expected, max_delay_seconds) for expected in expected_events]
    for expected, match in zip(expected_events, matches, strict=True):
        score.counts[kind] += 1
        if match:
            score.counts[f"{kind} reported"] += 1
            score.counts[f"{kind} sure"] += match["sure"] and kind != "departures"
            score.delays_seconds += [match["at"] - expected["at"]] * (kind == "arrivals")
        elif kind != "departures" and pop_question(events, expected, max_delay_seconds):
            score.record_error(f"{kind} asked about", expected)
        else:
            score.record_error(f"{kind} missed", expected)
    for event in events:
        score.record_error(f"false {kind}" if event["sure"] or kind == "departures" else "needless questions", event)


def score_output(lines: list[JsonObject], truth: JsonObject) -> Score:
    """Score the JSON `lines` of `croupier watch` against one recording's `truth`."""
    arrivals = [card | {"at": line["at"]} for line in lines for card in line["cards"] if card["new"]]
    departures = [card | {"at": line["at"]} for line in lines for card in line["left"]]
    rolls = [
        {"label": sorted(die["pips"] for die in dice), "sure": all(die["sure"] for die in dice), "at": line["at"]}
        for line in lines
        if (dice := line["dice"])
    ]
    expected_rolls = zip(truth.get("rolls", ()), truth.get("rolls_at", ()), strict=True)
    score = Score()
    score_events(score, "arrivals", arrivals, truth.get("arrivals", []))
    score_events(score, "departures", departures, truth.get("departures", []))
    score_events(score, "rolls", rolls, [{"label": pips, "at": timestamp} for pips, timestamp in expected_rolls])
    score.counts = +score.counts
    return score


def run_cli(project_directory: Path, data_directory: str, *args: str | Path) -> tuple[str, float]:
    """Run the `croupier` of `project_directory` on one thread, and return its output and its CPU seconds."""
    thread_limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")
    environment = os.environ | thread_limits | {"CROUPIER_HOME": data_directory, "PYTHONPATH": str(project_directory)}
    start = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "firmware", *map(str, args)]
    output = subprocess.check_output(command, cwd=project_directory, env=environment, text=True)
    end = resource.getrusage(resource.RUSAGE_CHILDREN)
    return output, end.ru_utime + end.ru_stime - start.ru_utime - start.ru_stime


def evaluate_recording(project_directory: Path, path: Path, truth: JsonObject) -> Score:
    """Score one recording. The CPU time includes start-up and decoding, but not the enrolment of the deck."""
    with tempfile.TemporaryDirectory() as data_directory:
        deck_options = ["--deck", "recorded"] if "deck" in truth else []
        if deck_options:
            run_cli(project_directory, data_directory, "enrol", "recorded", "--from", path.with_name(truth["deck"]))
        output, cpu_seconds = run_cli(project_directory, data_directory, "watch", path, "--json", *deck_options)
    score = score_output([json.loads(line) for line in output.splitlines()], truth)
    score.cpu_seconds = cpu_seconds
    return score


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.evaluation.evaluate_recordings", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FILE", help="recordings in truth.json (default: all)")
    parser.add_argument("--footage", type=Path, default=DEFAULT_FOOTAGE_DIRECTORY, help="contains truth.json")
    parser.add_argument("--baseline", type=Path, help="a checkout of another release, which is run side by side")
    args = parser.parse_args()
    truth_path = args.footage.resolve() / "truth.json"
    if not truth_path.exists():
        parser.error(f"{truth_path} does not exist")
    truths = json.loads(truth_path.read_text(encoding="utf-8"))
    if unknown_names := set(args.names) - truths.keys():
        parser.error(f"{truth_path} has no entry for {sorted(unknown_names)}")
    projects = {"current": PROJECT_DIRECTORY} | ({"baseline": args.baseline.resolve()} if args.baseline else {})
    totals = dict.fromkeys(projects, Score())
    for name in args.names or truths:
        for project_name, directory in projects.items():
            score = evaluate_recording(directory, truth_path.with_name(name), truths[name])
            totals[project_name] += score
            print(f"{name}, {project_name}: {score.format_summary()}", *score.errors, sep="\n    ", flush=True)
    for project_name, total in totals.items():
        print(f"total, {project_name}: {total.format_summary()}")
    if args.baseline:
        print(f"speed-up: {totals['baseline'].cpu_seconds / totals['current'].cpu_seconds:.2f}")


if __name__ == "__main__":
    main()
