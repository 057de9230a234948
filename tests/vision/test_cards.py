import cv2
import numpy as np
import pytest
from synthetic_cards import (
    BLUE,
    CARD_IMAGES,
    CARD_SIZE_PX,
    RED,
    create_background,
    draw_card,
    get_card_reader,
    get_confident_labels,
    place_card,
    simulate_camera,
)

from firmware.kit import sprites
from firmware.kit.deck import CARD_VALUES
from vision.cards import CardReader, Gallery
from vision.detections import CardHints


def render_cards(labels, background=None):
    image = create_background() if background is None else background
    for index, label in enumerate(labels):
        place_card(image, CARD_IMAGES[label], (115 + 205 * (index % 3), 120 + 240 * (index // 3)), 67 * index)
    return simulate_camera(image)


@pytest.mark.parametrize("labels", [list(CARD_IMAGES)[:6], list(CARD_IMAGES)[6:]])
def test_read_distinguishes_cards_by_colour_mark_and_rotation(labels):
    assert get_confident_labels(get_card_reader().read(render_cards(labels))) == sorted(labels)


@pytest.mark.parametrize("card_size", [None, CARD_SIZE_PX])
def test_read_only_locates_cards_that_hints_skip(card_size):
    labels = list(CARD_IMAGES)[:3]
    hints = CardHints(min_size=140, should_skip=lambda outline: outline[:, 0].mean() < 200)

    cards = get_card_reader().read(render_cards(labels), card_size, hints)

    assert get_confident_labels(cards) == sorted(labels[1:])
    (skipped_card,) = [card for card in cards if not card.label]
    assert np.mean(skipped_card.corners, axis=0) == pytest.approx((115, 120), abs=4)


def test_read_omits_cards_that_hints_know():
    labels = list(CARD_IMAGES)[:3]
    image = render_cards(labels)
    (known_card,) = [card for card in get_card_reader().read(image) if card.label == labels[0]]

    cards = get_card_reader().read(image, hints=CardHints(known_outlines=(np.array(known_card.corners),)))

    assert sorted(card.label for card in cards) == sorted(labels[1:])


def test_read_reports_each_duplicate_card():
    assert get_confident_labels(get_card_reader().read(render_cards(["red-6-dot"] * 3))) == ["red-6-dot"] * 3


@pytest.mark.parametrize("is_sideways", [False, True])
def test_corners_start_at_top_left_of_enrolled_image(is_sideways):
    card = draw_card(4, RED)
    cv2.rectangle(card, (120, 20), (220, 60), BLUE, -1)
    card = np.ascontiguousarray(np.rot90(card)) if is_sideways else card
    (detection,) = CardReader(Gallery.learn({"a": card})).read(
        simulate_camera(place_card(create_background(), card, (300, 200), 180))
    )
    half_width, half_height = np.array(card.shape[1::-1]) / 4
    expected = np.array(
        [(half_width, half_height), (-half_width, half_height), (-half_width, -half_height), (half_width, -half_height)]
    ) + np.array((300, 200))
    assert np.abs(np.array(detection.corners) - expected).max() < 3


def test_read_finds_large_card_among_small_rectangles():
    image = create_background(width=620, height=620)
    for index in range(6):
        cv2.rectangle(image, (20 + 100 * index, 15), (90 + 100 * index, 115), (240, 240, 240), -1)
    assert get_confident_labels(
        get_card_reader().read(simulate_camera(place_card(image, CARD_IMAGES["red-4-dot"], (300, 380), 8, 1.2)))
    ) == ["red-4-dot"]


def test_read_handles_perspective_distortion():
    labels = list(CARD_IMAGES)[3:9]
    source_corners = np.float32([(0, 0), (640, 0), (640, 480), (0, 480)])
    homography = cv2.getPerspectiveTransform(source_corners, np.float32([(110, 60), (540, 80), (640, 430), (0, 440)]))
    assert get_confident_labels(
        get_card_reader().read(cv2.warpPerspective(render_cards(labels), homography, (640, 480)))
    ) == sorted(labels)


def test_read_finds_white_cards_on_white_background():
    labels = list(CARD_IMAGES)[::2]
    assert get_confident_labels(
        get_card_reader().read(render_cards(labels, create_background((238, 238, 238))))
    ) == sorted(labels)


def render_borderless_card(card, degrees, scale=0.5):
    """Render `card` on a sheet of the same colour, without a shadow."""
    transform = cv2.getRotationMatrix2D((120, 168), degrees, scale)
    transform[:, 2] += (20, -30)
    sheet_image = cv2.warpAffine(cv2.blur(card, (2, 2)), transform, (290, 280), borderValue=(245, 245, 245))
    cv2.putText(sheet_image, "printed on the mat", (5, 24), cv2.FONT_HERSHEY_DUPLEX, 0.8, BLUE, 2)
    return simulate_camera(sheet_image)


@pytest.mark.parametrize(("label", "degrees"), list(zip(CARD_IMAGES, range(0, 360, 31), strict=True)))
def test_read_finds_borderless_card_of_known_size(label, degrees):
    assert get_confident_labels(
        get_card_reader().read(render_borderless_card(CARD_IMAGES[label], degrees), CARD_SIZE_PX)
    ) == [label]


@pytest.mark.parametrize("scale", [0.44, 0.56])
def test_read_rejects_borderless_artwork_of_wrong_size(scale):
    assert get_card_reader().read(render_borderless_card(CARD_IMAGES["red-4-dot"], 20, scale), CARD_SIZE_PX) == []


def test_borderless_unenrolled_card_is_not_confident():
    assert (
        get_confident_labels(get_card_reader().read(render_borderless_card(draw_card(7, RED), 20), CARD_SIZE_PX)) == []
    )


def test_read_handles_inverted_deck():
    inverted_deck = {label: ~card for label, card in CARD_IMAGES.items()}
    image = place_card(
        place_card(create_background(), inverted_deck["red-9-dot"], (200, 240), 20),
        inverted_deck["black-6-cross"],
        (430, 240),
        200,
    )
    assert get_confident_labels(CardReader(Gallery.learn(inverted_deck)).read(simulate_camera(image))) == [
        "black-6-cross",
        "red-9-dot",
    ]


@pytest.mark.parametrize("card_size", [None, CARD_SIZE_PX])
@pytest.mark.parametrize("skew_degrees", [0, 4])
def test_overlapping_row_is_read_in_top_down_order(card_size, skew_degrees):
    row_labels = ["red-4-dot", "black-9-cross", "red-6-cross", "black-6-dot", "red-9-dot"]
    image = create_background()
    for index, label in enumerate(row_labels):
        place_card(
            image,
            CARD_IMAGES[label],
            (200 + 39 * index, 240 + skew_degrees * (index % 2)),
            skew_degrees * (index % 3 - 1) / 2,
        )
    cards = get_card_reader().read(simulate_camera(image), card_size)
    assert [(card.label, card.is_confident) for card in cards] == [(label, True) for label in reversed(row_labels)]
    assert cards[0].visible_fraction > 0.95
    assert cards[-1].visible_fraction < 0.4


def test_read_identifies_card_under_chip():
    image = place_card(create_background(), CARD_IMAGES["red-6-cross"], (300, 240), 10)
    cv2.circle(image, (315, 245), 24, BLUE, -1, cv2.LINE_AA)
    cv2.circle(image, (315, 245), 12, (250, 250, 250), -1, cv2.LINE_AA)
    assert get_confident_labels(get_card_reader().read(simulate_camera(image), CARD_SIZE_PX)) == ["red-6-cross"]


@pytest.mark.parametrize("colour", [BLUE, (40, 160, 230), (150, 170, 220)], ids=["blue", "amber", "skin"])
@pytest.mark.parametrize("radius", [17, 20])
def test_card_with_occluded_indices_is_not_confident(colour, radius):
    image = place_card(create_background(), CARD_IMAGES["red-6-dot"], (300, 240))
    for index_position in ((262, 180), (338, 300)):
        cv2.circle(image, index_position, radius, colour, -1)
    cards = get_card_reader().read(simulate_camera(image), CARD_SIZE_PX)
    assert cards
    assert not get_confident_labels(cards)


@pytest.mark.parametrize(
    "unenrolled_card", [draw_card(7, RED), draw_card(4, BLUE), draw_card(1, RED, "cross")], ids=["7", "blue", "1"]
)
def test_similar_unenrolled_card_is_not_confident(unenrolled_card):
    assert (
        get_confident_labels(
            get_card_reader().read(simulate_camera(place_card(create_background(), unenrolled_card, (300, 240), 30)))
        )
        == []
    )


def test_artwork_inside_larger_sheet_is_read_only_with_card_size():
    sheet_image = create_background((245, 245, 245))
    sheet_image[156:324, 240:360] = cv2.resize(CARD_IMAGES["red-4-dot"], CARD_SIZE_PX, interpolation=cv2.INTER_AREA)
    assert get_card_reader().read(sheet_image) == []
    assert get_confident_labels(get_card_reader().read(sheet_image, CARD_SIZE_PX)) == ["red-4-dot"]


def test_read_ignores_card_back_and_blank_card():
    card_back = np.full((336, 240, 3), 245, np.uint8)
    card_back[16:-16, 16:-16] = BLUE
    card_back[16:-16:12] = 245
    card_back[:, 16:-16:12] = 245
    image = place_card(
        place_card(create_background(), card_back, (200, 240), 15), np.full_like(card_back, 245), (430, 240)
    )
    assert get_card_reader().read(simulate_camera(image)) == []


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 2), (40, 40), (300, 400)])
@pytest.mark.parametrize("card_size", [None, CARD_SIZE_PX, (0.5, 0.7)])
def test_read_finds_no_cards_in_noise_or_uniform_image(shape, card_size):
    noise = np.random.default_rng(1).integers(0, 256, (*shape, 3), np.uint8)
    for image in (noise, noise * 0, noise * 0 + 255):
        assert get_card_reader().read(image, card_size) == []


def test_duplicate_enrolled_cards_are_never_confident():
    gallery = Gallery.learn({"a": draw_card(4, RED), "b": simulate_camera(draw_card(4, RED)), "c": draw_card(6, RED)})
    assert gallery.duplicate_pairs == [("a", "b")]
    (card,) = CardReader(gallery).read(render_cards(["red-4-dot"]))
    assert not card.is_confident
    assert {card.label, card.alternative_labels[0]} == {"a", "b"}
    assert get_card_reader().gallery.duplicate_pairs == []


def test_gallery_round_trips_through_arrays():
    image = render_cards(["black-4-dot", "red-9-cross"])
    restored_gallery = Gallery.from_arrays(get_card_reader().gallery.to_arrays())
    assert CardReader(restored_gallery).read(image) == get_card_reader().read(image) != []


def draw_foreign_card():
    card_image = np.full((336, 240, 3), 245, np.uint8)
    cv2.putText(card_image, "Q", (150, 80), cv2.FONT_HERSHEY_DUPLEX, 2.2, BLUE, 5, cv2.LINE_AA)
    cv2.line(card_image, (40, 290), (120, 150), BLUE, 14, cv2.LINE_AA)
    return card_image


@pytest.mark.parametrize("card_size", [None, CARD_SIZE_PX])
@pytest.mark.parametrize("card_image", [draw_card(4, BLUE), draw_foreign_card()], ids=["similar", "foreign"])
def test_read_unenrolled_card_is_unknown(card_image, card_size):
    image = simulate_camera(place_card(create_background(), card_image, (300, 240), 30))

    (card,) = get_card_reader().read(image, card_size)

    assert card.is_unknown
    assert not card.is_confident
    assert np.mean(card.corners, axis=0) == pytest.approx((300, 240), abs=4)


@pytest.mark.parametrize("label", list(CARD_VALUES)[::8])
def test_read_unenrolled_card_with_little_bare_paper_is_unknown(label):
    card_image = cv2.resize(sprites.card(label, 4.0)[..., :3], (240, 336), interpolation=cv2.INTER_AREA)
    image = simulate_camera(place_card(create_background(), card_image, (300, 240), 30))

    assert [card.is_unknown for card in get_card_reader().read(image, CARD_SIZE_PX)] == [True]


def test_read_frame_printed_on_paper_is_not_unknown():
    image = create_background((245, 245, 245))
    place_card(image, draw_foreign_card(), (300, 240))
    cv2.rectangle(image, (240, 156), (360, 324), BLUE, 2)

    assert get_card_reader().read(simulate_camera(image), CARD_SIZE_PX) == []


def test_read_enrolled_card_on_marked_sheet_is_not_hidden_by_sheet():
    image = place_card(create_background(), draw_foreign_card(), (320, 240), 90, scale=1.6)
    place_card(image, CARD_IMAGES["red-4-dot"], (230, 200), 10)

    cards = get_card_reader().read(simulate_camera(image))

    assert [(card.label, card.is_confident) for card in cards] == [("red-4-dot", True)]


@pytest.mark.parametrize("card_size", [None, CARD_SIZE_PX])
def test_read_card_with_both_indices_covered_offers_every_rank(card_size):
    image = place_card(create_background(), CARD_IMAGES["red-6-dot"], (300, 240))
    place_card(image, CARD_IMAGES["black-4-cross"], (222, 115))
    place_card(image, CARD_IMAGES["black-9-cross"], (378, 365))

    cards = get_card_reader().read(simulate_camera(image), card_size)

    assert get_confident_labels(cards) == ["black-4-cross", "black-9-cross"]
    assert {cards[2].label, *cards[2].alternative_labels} >= {"red-4-dot", "red-6-dot", "red-9-dot"}


@pytest.mark.parametrize("has_camera_noise", [False, True])
def test_read_built_in_card_back_is_not_unknown(has_camera_noise):
    card_back = cv2.resize(sprites.render_card_back(4.0)[..., :3], (240, 336), interpolation=cv2.INTER_AREA)
    image = place_card(create_background(), card_back, (300, 240), 10)

    assert get_card_reader().read(simulate_camera(image) if has_camera_noise else image, CARD_SIZE_PX) == []
