import zipfile

import cv2
import pytest
from enrolment_images import save_png
from PIL import Image
from skip_conditions import require_shared_path
from synthetic_cards import BLUE, CARD_IMAGES, create_background, draw_card, place_card, simulate_camera

from firmware.rules.card_values import CardValues
from firmware.storage.deck_import import check_card_images, describe_duplicates
from firmware.storage.deck_proposals import propose_card_values
from firmware.storage.decks import open_deck, update_card_values
from firmware.storage.images import load_image
from vision.cards import Gallery


@pytest.fixture
def source_directory(tmp_path):
    directory = tmp_path / "my cards"
    directory.mkdir()
    save_png(directory / "4H.png", CARD_IMAGES["red-4-dot"])
    save_png(
        directory / "9S.PNG",
        simulate_camera(place_card(create_background(), CARD_IMAGES["black-9-cross"], (320, 240), 8, scale=1)),
    )
    return directory


def read_all_files(data_directory):
    return {path: path.read_bytes() for path in data_directory.rglob("*") if path.is_file()}


def test_enrolled_deck_is_recognised_by_see(run_cli, source_directory, tmp_path):
    (source_directory / "._4H.png").write_bytes(b"left by a Mac")
    (source_directory / "notes.txt").write_text("bought in 1998")
    (enrol_output,) = run_cli("enrol", "family", "--from", source_directory, "--json").json_lines
    assert enrol_output["deck"] == "family"
    assert enrol_output["cards"] == 2
    assert enrol_output["meanings"] == ["playing"]
    assert enrol_output["warnings"] == ["'notes.txt' is not a picture, so it was left out."]
    scene_path = save_png(
        tmp_path / "scene.png",
        simulate_camera(place_card(create_background(), CARD_IMAGES["black-9-cross"], (200, 200), 130)),
    )
    (see_output,) = run_cli("see", scene_path, "--deck", "family", "--only", "cards", "--json").json_lines
    assert [(card["label"], card["sure"]) for card in see_output["cards"]] == [("9S", True)]


def test_enrol_accepts_jfif_and_heic_images(run_cli, source_directory, tmp_path):
    for old_filename, new_filename in (("4H.png", "4H.jfif"), ("9S.PNG", "9S.HEIC")):
        Image.fromarray(load_image(source_directory / old_filename)[..., ::-1]).save(source_directory / new_filename)
        (source_directory / old_filename).unlink()
    assert run_cli("enrol", "family", "--from", source_directory, "--json").json_lines[0]["cards"] == 2
    (see_output,) = run_cli(
        "see", source_directory / "9S.HEIC", "--deck", "family", "--only", "cards", "--json"
    ).json_lines
    assert [card["label"] for card in see_output["cards"]] == ["9S"]


def test_enrol_warns_about_duplicate_and_blurred_images(run_cli, source_directory):
    save_png(source_directory / "4D.png", CARD_IMAGES["red-4-dot"])
    save_png(source_directory / "7C.png", cv2.GaussianBlur(draw_card(7, BLUE), (0, 0), 5))
    command_result = run_cli("enrol", "family", "--from", source_directory)
    assert command_result.exit_code == 0
    assert "4D and 4H cannot be told apart" in command_result.stderr
    assert "7C is blurred" in command_result.stderr


def test_enrol_with_new_images_keeps_card_values(run_cli, source_directory, data_directory):
    run_cli("enrol", "family", "--from", source_directory)
    update_card_values(data_directory, "family", {"4H": CardValues(chip=5, playing="4D")})
    assert run_cli("enrol", "family", "--from", source_directory).exit_code == 0
    assert run_cli("enrol", "family", "--from", source_directory / "4H.png", "--card", "4H").exit_code == 0
    assert open_deck(data_directory, "family").card_values == {
        "4H": CardValues(chip=5, playing="4D"),
        "9S": CardValues(playing="9S"),
    }


TWO_CARD_IMAGE = place_card(
    place_card(create_background(), CARD_IMAGES["red-4-dot"], (170, 240)), CARD_IMAGES["red-6-dot"], (450, 240)
)


@pytest.mark.parametrize(
    "corrupt_source, expected_message",
    [
        (lambda directory: [path.unlink() for path in directory.iterdir()], "no picture in this folder"),
        (lambda directory: directory.rename(directory.with_name("gone")), "No such file"),
        (lambda directory: save_png(directory / "5H.png", create_background()), "5H.png: no card was found"),
        (lambda directory: save_png(directory / "5H.png", TWO_CARD_IMAGE), "5H.png: it shows 2 cards"),
        (lambda directory: save_png(directory / "4h.jpg", CARD_IMAGES["red-6-dot"]), "same label twice"),
        (lambda directory: save_png(directory / "..\\up.png", CARD_IMAGES["red-6-dot"]), "looks like a path"),
        (lambda directory: save_png(directory / "...png", CARD_IMAGES["red-6-dot"]), "looks like a path"),
        (lambda directory: (directory / "5H.jpg").write_bytes(b""), "5H.jpg: the file is empty"),
        (lambda directory: [(directory / f"{number}.jpg").touch() for number in range(500)], "may have 500"),
    ],
)
def test_enrol_with_invalid_input_reports_cause_and_keeps_old_deck(
    run_cli, source_directory, data_directory, corrupt_source, expected_message
):
    run_cli("enrol", "family", "--from", source_directory)
    original_files = read_all_files(data_directory)
    corrupt_source(source_directory)
    command_result = run_cli("enrol", "family", "--from", source_directory, "--json")
    assert command_result.exit_code == 2
    assert command_result.stdout == ""
    assert expected_message in command_result.stderr
    assert read_all_files(data_directory) == original_files


@pytest.mark.parametrize("deck_name", ["../up", "a/b", "..", "", "built-in", "Built-In", "x" * 300])
def test_enrol_rejects_invalid_deck_name(run_cli, source_directory, data_directory, deck_name):
    assert run_cli("enrol", deck_name, "--from", source_directory).exit_code == 2
    assert not data_directory.exists()


def test_enrol_replaces_corrupt_deck_but_not_newer_format(run_cli, source_directory, data_directory):
    run_cli("enrol", "family", "--from", source_directory)
    deck_file_path = data_directory / "decks/family/deck.toml"
    deck_file_path.write_text("format = 2\nsomething = 1")
    original_files = read_all_files(data_directory)
    command_result = run_cli("enrol", "family", "--from", source_directory)
    assert command_result.exit_code == 2
    assert "newer croupier" in command_result.stderr
    assert read_all_files(data_directory) == original_files
    deck_file_path.write_bytes(bytes(40))
    assert run_cli("see", source_directory / "4H.png", "--deck", "family").exit_code == 2
    assert run_cli("enrol", "family", "--from", source_directory).exit_code == 0


def test_replaced_deck_can_be_put_back(run_cli, source_directory, data_directory):
    run_cli("enrol", "family", "--from", source_directory)
    update_card_values(data_directory, "family", {"4H": CardValues(chip=5)})
    original_values = open_deck(data_directory, "family").card_values
    (source_directory / "9S.PNG").unlink()
    assert "--put-back 1" in run_cli("enrol", "family", "--from", source_directory).stderr

    assert run_cli("enrol", "family", "--put-back", "1").exit_code == 0

    assert open_deck(data_directory, "family").card_values == original_values
    versions = run_cli("enrol", "family", "--versions", "--json").json_lines
    assert [version["card_count"] for version in versions] == [1, 2]


@pytest.mark.parametrize("suffix", ["png", "pdf", "tif"])
def test_sheets_are_labelled_in_reading_order_over_files_in_name_order(run_cli, tmp_path, suffix):
    second_page = place_card(create_background(), CARD_IMAGES["black-9-cross"], (320, 240))
    pages = [Image.fromarray(image[..., ::-1]) for image in (TWO_CARD_IMAGE, second_page)]
    (directory := tmp_path / "scans").mkdir()
    if suffix == "png":
        pages[0].save(directory / "9.png")
        pages[1].save(directory / "10.png")
    else:
        pages[0].save(directory / f"pages.{suffix}", save_all=True, append_images=pages[1:])

    assert run_cli("enrol", "family", "--sheets", "--from", directory, "--json").json_lines[0]["cards"] == 3

    scene_path = save_png(tmp_path / "scene.png", place_card(create_background(), CARD_IMAGES["red-6-dot"], (200, 200)))
    (see_output,) = run_cli("see", scene_path, "--deck", "family", "--only", "cards", "--json").json_lines
    assert [card["label"] for card in see_output["cards"]] == ["2"]


def test_sheet_enrolled_again_in_other_order_keeps_values_with_their_cards(run_cli, data_directory, tmp_path):
    def enrol_sheet(*labels):
        image = create_background()
        for index, label in enumerate(labels):
            place_card(image, CARD_IMAGES[label], (170 + 300 * index, 240))
        run_cli("enrol", "family", "--sheets", "--from", save_png(tmp_path / "sheet.png", image))

    enrol_sheet("red-4-dot", "red-6-cross")
    update_card_values(data_directory, "family", {"1": CardValues(chip=5), "2": CardValues(chip=50)})

    enrol_sheet("black-9-cross", "red-4-dot")

    assert [card.chip for card in open_deck(data_directory, "family").card_values.values()] == [None, 5]


def test_real_scan_gets_rank_and_suit_from_artwork(run_cli, data_directory):
    run_cli("enrol", "poker", "--sheets", "--from", require_shared_path("photos/enrolment/scan"))

    playing_cards = [card.playing for card in open_deck(data_directory, "poker").card_values.values()]
    assert playing_cards == ["10C", "10D", "10H", "10S", "2C", "2D", "2H", "2S", "3C"]


def test_damaged_pdf_is_rejected(run_cli, tmp_path):
    (tmp_path / "cards.pdf").write_bytes(b"%PDF-1.7 cut off")
    command_result = run_cli("enrol", "family", "--sheets", "--from", tmp_path / "cards.pdf")
    assert command_result.exit_code == 2
    assert "cards.pdf: the PDF is damaged" in command_result.stderr


def test_card_with_other_shape_is_named_in_warning():
    card_image = CARD_IMAGES["red-4-dot"]
    images = {"a": card_image, "b": card_image.transpose(1, 0, 2), "c": card_image[: len(card_image) * 5 // 6]}

    (warning,) = check_card_images(images)

    assert warning.id == "storage.cards.odd_shape"
    assert warning.arguments["label"] == "c"


def test_many_identical_blurred_cards_get_one_warning_of_each_kind():
    images = dict.fromkeys("abcdefgh", cv2.GaussianBlur(CARD_IMAGES["red-4-dot"], (0, 0), 5))

    warnings = check_card_images(images) + describe_duplicates(Gallery.learn(images))

    assert [warning.id for warning in warnings] == ["storage.cards.many_blurred", "storage.cards.many_duplicates"]


@pytest.mark.parametrize(
    ("card_count", "are_labels_chosen", "expected_value"), [(56, False, "0"), (57, False, None), (57, True, "0")]
)
def test_illegible_numbered_cards_get_roulette_values_unless_sheets_have_too_many(
    card_count, are_labels_chosen, expected_value
):
    images = dict.fromkeys(map(str, range(1, card_count + 1)), create_background(width=63, height=88))

    assert propose_card_values(images, {}, are_labels_chosen).card_values["1"].roulette == expected_value


def test_exported_deck_imports_with_same_values_and_images(run_cli, source_directory, data_directory, tmp_path):
    run_cli("enrol", "family", "--from", source_directory)
    update_card_values(data_directory, "family", {"4H": CardValues(chip=5)})
    export_path = run_cli("enrol", "family", "--export", tmp_path, "--json").json_lines[0]["file"]

    assert run_cli("enrol", "copy", "--from", export_path).exit_code == 0

    assert (data_directory / "decks/copy/deck.toml").read_text() == (
        data_directory / "decks/family/deck.toml"
    ).read_text()


@pytest.mark.parametrize(
    ("manifest", "expected_message"),
    [
        ('{"format": 2}', "newer croupier"),
        ('{"format": 1, "name": "a", "deck": {"count": 1, "cards": {"1": {"picture": "gone.png"}}}}', "damaged"),
        ('{"format": 1, "name": "a", "deck": {"count": 1, "cards": {"1": {"picture": "../a.png"}}}}', "damaged"),
    ],
)
def test_invalid_exported_deck_is_rejected(run_cli, data_directory, tmp_path, manifest, expected_message):
    with zipfile.ZipFile(tmp_path / "deck.zip", "w") as archive:
        archive.writestr("croupier-deck.json", manifest)
    assert expected_message in run_cli("enrol", "family", "--from", tmp_path / "deck.zip").stderr
    assert not data_directory.exists()
