"""The `Host` interface: how a game interprets physical pieces, and what the table speaks and displays for it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple, Self

from firmware.layouts.cloth import Cloth, Size
from firmware.layouts.surface import PRINTED_MAT, Surface
from firmware.layouts.zones import Layout, Zone
from firmware.rules.card_values import CardValues
from firmware.rules.chips import PokerChipValues
from firmware.rules.events import Move
from firmware.rules.fields import Ask
from firmware.rules.game import Form, News, Setup
from firmware.rules.rules_text import RulesCard
from firmware.rules.seats import Seat
from hal.protocols import ChimeName
from messages import Message
from vision.detections import Point

DetectionTarget = Literal["dice", "cards", "chips", "poker_chips", "arrow"]
ValueKind = Literal["roulette", "chip", "playing", "die"]
TextVariants = str | Sequence[str]  # multiple variants are used in rotation
TextTemplate = TextVariants | Callable[[Mapping[str, int | str]], TextVariants]  # a callable receives `News.values`
PieceStatus = Literal["new", "counted", "old"]
DISCARDED_ANNOTATION = "used up"  # marks a counted card that is out of play, and becomes new if it is put back


@dataclass(frozen=True)
class Piece:
    """A card or round chip that has been identified with confidence.

    Its `status` is "new" from its arrival until a reading uses it, and then "counted". It is "old" if it was ignored,
    or was present at startup, at an undo of its event or at a manual entry. An old piece becomes new when it is moved
    to another zone, or lifted and put back. So does an old chip that is moved by more than its radius.
    """

    id: int
    label: str
    centre: Point
    zone: Zone | None
    status: PieceStatus
    card_values: CardValues | None = None  # None for a round chip
    corners: tuple[Point, ...] = ()
    annotation: Any = None  # data attached by the reading that counted it, such as its spot
    is_removed: bool = False  # it was counted and then removed; "old" if its removal was a move that has been undone
    chip_count: int = 1  # entered by the players for a stack that the camera could not count
    arrival_order: int = 0  # increases with time; equal for pieces that appeared in the same observation
    is_occluded: bool = False  # covered by a hand, another piece or any other object
    chip_values: PokerChipValues | None = None  # of a real poker chip; its seat may have been given by the players
    is_count_confirmed: bool = True  # False for a poker chip that may be a stack


class ChipPlacement(NamedTuple):
    """Where a real poker chip lies, for the table's questions about it."""

    title: str  # of its bet or zone
    seats: Sequence[Seat] = ()  # that may own it; empty if it needs no owner


@dataclass(frozen=True)
class TableView:
    pieces: tuple[Piece, ...] = ()  # in order of arrival
    is_spinning: bool = False  # betting is closed
    # an unclassified piece has arrived, which prompts for a label if `read` returns no move
    has_unclassified: bool = False
    get_rejection_reason: Callable[[Move], str] = lambda move: ""  # "" if the rules accept the move now
    is_last_move_manual: bool = False  # the last move was entered or corrected manually, so old pieces may belong to it

    @property
    def new_pieces(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.status == "new"]


@dataclass(frozen=True)
class AcceptPieces:
    """Apply `move`, which may be empty, and mark `pieces` as counted.

    If the rules reject it, their message becomes a warning.
    """

    move: Move
    pieces: tuple[Piece, ...]
    annotation: Any = None
    replaces_last_move: bool = False  # the last move is undone first


@dataclass(frozen=True)
class IgnorePieces:
    """Mark `pieces` as "old", so that they produce no move."""

    pieces: tuple[Piece, ...]
    message: str = ""
    annotation: Any = None
    is_synchronised: bool = False  # the players have confirmed the current arrangement of pieces


@dataclass(frozen=True)
class ReplayPieces:
    """An answer that marks the old `pieces` as new, as if they had just been placed."""

    pieces: tuple[Piece, ...]


PieceAction = AcceptPieces | IgnorePieces | ReplayPieces


class Answer(NamedTuple):
    label: str
    action: PieceAction


Answers = Mapping[str, Answer]  # keyed by an id that does not depend on the language


@dataclass(frozen=True)
class PlacementWarning:
    """A warning that is spoken after a short delay if it persists, and displayed while `read` returns it."""

    text: str


@dataclass(frozen=True)
class IncompleteMove:
    """Only some pieces of a move are in view. `text` is spoken if that lasts: the camera may have missed one."""

    text: str


@dataclass(frozen=True)
class AmbiguousReading:
    """Prompt the players to choose one of `answers`. The most likely comes first. Spins are rejected meanwhile."""

    prompt: str
    answers: Answers
    is_explained: bool = False  # `prompt` says what OK does, so the first answer is not spoken after it


@dataclass(frozen=True)
class StateMismatch:
    """The pieces disagree with the game state.

    `text` is spoken when motion stops, and OK selects the first of `answers`.
    """

    text: str
    answers: Answers
    is_leftover: bool = False  # the pieces remain from the last result, so the delay is longer
    blocks_spin: bool = False  # spins are rejected while the mismatch lasts


PieceReading = AcceptPieces | IgnorePieces | AmbiguousReading | PlacementWarning | StateMismatch | IncompleteMove | None


def make_yes_no_answers(yes_action: PieceAction, no_action: PieceAction) -> Answers:
    return {
        "yes": Answer(Message("table.pieces.yes", "Yes"), yes_action),
        "no": Answer(Message("table.pieces.no", "No"), no_action),
    }


def select_most_urgent(*readings: PieceReading) -> PieceReading:
    """Return the highest-priority item of `readings`, so that one warning does not block other moves."""
    priority_order = (AcceptPieces | IgnorePieces, AmbiguousReading, PlacementWarning, StateMismatch, IncompleteMove)
    return next(
        (reading for reading_type in priority_order for reading in readings if isinstance(reading, reading_type)), None
    )


@dataclass(frozen=True)
class Phrase:
    """The text for one kind of `News`, as format strings over `{seat}` and `News.values`."""

    text: TextTemplate = ""
    several: str = ""  # for consecutive notifications that differ only in their seat
    teaching: str = ""  # added in teaching mode
    chime: ChimeName | None = None  # "win" also flashes the seat's LED
    vital: bool = False  # spoken even in quiet mode
    echo: TextTemplate = ""  # what the camera detected: displayed, and spoken first if there is no display
    on_cloth: str = ""  # replaces `text` on an unprinted cloth, to say where pieces go

    def get_text(self, surface: Surface) -> TextTemplate:
        return surface.select(mat=self.text, cloth=self.on_cloth or self.text)


@dataclass(frozen=True)
class DeckRequirement:
    """The cards that a deck must contain for a game. Enrolment for that game requests only these."""

    value_kind: ValueKind
    values: tuple[str | int, ...] = ()  # one per card of a set; if empty, a card of every value is required
    set_count: int = 1
    standard_deck_instructions: str = ""  # spoken when standard playing cards serve as chips, with one suit per set


class Host[StateT](ABC):
    """Connects a game to the physical table. A host is immutable and its methods have no side effects. Text refers to
    seats by tag.

    Dice, spins and random draws need no code here: the table fills in those fields for every game.
    """

    layout: Layout
    cloth: Cloth | None = None  # set when a cloth replaces the mat
    finds_seats: ClassVar[bool] = False  # on a cloth, each player's position must be located first
    phrases: ClassVar[Mapping[str, Phrase]]
    rules_card: ClassVar[RulesCard | None] = None  # the source of the lesson and of the Rules page
    meaning: ClassVar[ValueKind | None] = None  # the kind of card value that the deck must have
    sought: ClassVar[tuple[DetectionTarget, ...]] = ()
    # verbs that its phrases already offer, so OK submits them even without a display
    invited: ClassVar[Collection[str]] = ()
    # verbs that the table offers aloud when they become the first item on the box, if it is in use and has no display
    box_offers: ClassVar[Collection[str]] = ()

    @property
    def surface(self) -> Surface:
        return self.cloth or PRINTED_MAT

    @classmethod
    def for_game(cls, setup: Setup) -> Self:
        """Return a host for `setup`. Override this if the layout depends on the seats or the options."""
        return cls()

    @classmethod
    def for_cloth(cls, setup: Setup, cloth: Cloth) -> Self | None:
        """Return a host with `cloth` and a layout for it, or None if the game's cards and chips require the mat."""
        return None

    def least_cloth(self, state: StateT) -> Size:
        return 0, 0

    def where_things_go(self, state: StateT) -> str:
        """Return the layout instructions, which are spoken once on an unprinted cloth."""
        return ""

    def zone_of(self, state: StateT, piece: Piece) -> Zone | None:
        """Return the zone that `piece` belongs to. Override this if one area of a cloth serves several zones."""
        return piece.zone

    def locate_chip(self, state: StateT, piece: Piece) -> ChipPlacement | None:
        """Return the placement of the poker chip `piece`, or None if it does not count there.

        The table establishes the value, owner and count of each placed chip before it calls `read`.
        """
        return None

    def read(self, state: StateT, view: TableView) -> PieceReading:
        """Return the next reading of the pieces in `view`. Called again after each reading and each change."""
        return None

    def observe(self, state: StateT, view: TableView) -> tuple[Self, PieceReading]:
        """Return an updated copy of the host and the next reading.

        Override this instead of `read` to retain state between calls.
        """
        return self, self.read(state, view)

    def cards_needed(self, state: StateT) -> Sequence[DeckRequirement]:
        return [DeckRequirement(self.meaning)] if self.meaning else []

    def card_word(self, card: CardValues) -> str | None:
        """Return the name of `card` for speech and for `expects`, or None if the game does not use it."""
        value = getattr(card, self.meaning) if self.meaning else None
        return None if value is None else str(value)

    def expects(self, state: StateT) -> Mapping[Zone, Sequence[str]]:
        """Return the `card_word` names of the cards expected in each zone. Other zones are not checked."""
        return {}

    def zone_word(self, zone: Zone) -> str:
        return zone.describe()

    def on_resume(self, state: StateT) -> str:
        """Return instructions for restoring the pieces of a resumed game."""
        return ""

    def is_big_win(self, state: StateT, news: News) -> bool:
        """Return whether `news` with the "win" chime gets the longer tune and the chase effect on all LEDs."""
        return False

    def box_order(self, state: StateT, asks: Sequence[Ask]) -> Sequence[Ask]:
        """Return `asks`, which include the table's own, in the order for the button box.

        The first must remain first.
        """
        return asks

    def box_pages(self, state: StateT, asks: Sequence[Ask]) -> Sequence[Sequence[Ask]]:
        """Return the pages of the move menu. OK selects the first ask of a page, and Previous the second, if any.

        The table's own first ask must remain first. An ask that is not in `asks` needs a `box_form`.
        """
        return [(ask,) for ask in self.box_order(state, asks)]

    def box_form(self, state: StateT, ask: Ask) -> Form | None:
        """Return a form for `ask` that takes fewer button presses than the game's, or None."""
        return None

    def lesson(self, state: StateT) -> Sequence[str]:
        """Return the tutorial on set-up and goal, with one step per press of OK."""
        return self.rules_card.get_tutorial_steps(state, self.surface.kind) if self.rules_card else ()

    @abstractmethod
    def lit(self, state: StateT) -> Sequence[Seat]:
        """Return the seats whose turn it is."""

    @abstractmethod
    def advice(self, state: StateT) -> str:
        """Return the hint for the next action.

        It is spoken when OK is held and after each event in teaching mode, and shown on the kiosk.
        """

    @abstractmethod
    def about(self, state: StateT, seat: Seat) -> str:
        """Return a description of the holdings and score of `seat`."""

    @abstractmethod
    def picture(self, state: StateT) -> dict[str, Any]:
        """Return the JSON view model for the kiosk, with seats as animal names."""
