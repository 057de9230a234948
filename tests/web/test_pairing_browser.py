"""Pairing codes on the Phones page and the display, and the effect of opening one on a paired phone."""

import io
import logging
import zipfile

from browser import PHONE_VIEWPORT, assert_page_accessible, find_button
from playwright.sync_api import expect

from firmware.storage.logging_setup import configure_logging
from firmware.table.commands import AnswerDialog
from firmware.web.routes import pairings
from hal.buttons import Button


def request_display_code(service_harness, role):
    service_harness.croupier_client.post("errands", json={"label": "Pair a phone or screen"})
    return service_harness.execute_command(
        AnswerDialog(service_harness.snapshot.active_prompt.number, role)
    ).display_content.qr[-6:]


def open_paired_phone(service_harness, browser_session, role):
    page = browser_session.open_page(
        f"{service_harness.address.url}/#{service_harness.create_pairing_code(role)}", PHONE_VIEWPORT
    )
    expect(page.locator("main.play")).to_be_visible()
    return page


def get_paired_roles(service_harness):
    return [device["role"] for device in service_harness.croupier_client.get("pairings").json()]


def test_phones_page_preserves_display_code_and_replaces_invalid_code(dice_table, browser_session):
    display_code = request_display_code(dice_table, "fox")
    page = browser_session.open_page(dice_table.authenticated_url)
    expect(page.locator("main")).to_be_visible()
    page.evaluate("location.hash = '#/phones'")
    code_locator = page.locator(".invitation .code")
    first_code = code_locator.inner_text()
    assert dice_table.create_client().post("pairings", json={"code": display_code}).status_code == 200
    assert dice_table.create_client().post("pairings", json={"code": first_code}).status_code == 200
    expect(page.get_by_role("status")).to_have_text("Paired!")
    find_button(page, "Show a new code").click()
    assert code_locator.inner_text() != first_code
    # Simulate another tab that replaces the code.
    expect(code_locator).to_have_text(dice_table.create_pairing_code("fox"))


def test_deleting_pairing_requires_confirmation_and_marks_current_device(dice_table, browser_session):
    page = open_paired_phone(dice_table, browser_session, "croupier")
    page.evaluate("location.hash = '#/phones'")
    find_button(page, "A croupier").click()
    expect(page.get_by_text("This device.")).to_be_visible()
    find_button(page, "Forget it").click()
    expect(page.get_by_role("dialog")).to_contain_text("the device that you are using")
    assert get_paired_roles(dice_table) == ["croupier"]
    find_button(page, "Yes").click()
    expect(page.get_by_role("heading", name="Come and play")).to_be_visible()


def test_croupier_phone_confirms_before_redeeming_seat_code(dice_table, browser_session):
    page = open_paired_phone(dice_table, browser_session, "croupier")
    pairing_url = f"{dice_table.address.url}/#{dice_table.create_pairing_code('duck')}"
    page.goto(pairing_url)
    expect(page.get_by_role("heading", name="This device is the croupier")).to_be_visible()
    assert_page_accessible(page)
    find_button(page, "Stay the croupier").click()
    expect(find_button(page, "Undo")).to_be_visible()
    page.goto(pairing_url)
    find_button(page, "Be only Duck").click()
    expect(page.locator("main.seated.duck")).to_be_visible()
    assert get_paired_roles(dice_table) == ["duck"]


def test_page_reloads_without_error_if_its_games_fail_to_load(dice_table, browser_session):
    page = open_paired_phone(dice_table, browser_session, "croupier")

    def delay_request(route):
        page.wait_for_timeout(500)
        route.continue_()

    page.route(f"{dice_table.address.url}/", delay_request)
    page.route("**/api/v1/games", lambda route: route.abort(), times=1)
    with page.expect_request("**/api/v1/games"):
        page.reload()
    expect(find_button(page, "Undo")).to_be_visible()


def test_used_code_or_stale_link_shows_error_and_keeps_pairing(dice_table, browser_session):
    pairing_url = f"{dice_table.address.url}/#{dice_table.create_pairing_code('duck')}"
    page = browser_session.open_page(pairing_url, PHONE_VIEWPORT)
    for url, expected_text in (
        (pairing_url, "wrong, used or too old"),
        (f"{dice_table.address.url}/#key=old", "link is too old"),
    ):
        expect(page.locator("main.seated.duck")).to_be_visible()
        page.goto(url)
        expect(page.locator("#toast")).to_contain_text(expected_text)
    expect(page.locator("main.seated.duck")).to_be_visible()


def test_display_code_closes_when_redeemed_or_expired(dice_table, monkeypatch):
    code = request_display_code(dice_table, "fox")
    dice_table.execute_command(AnswerDialog(dice_table.snapshot.active_prompt.number, "address"))
    dice_table.create_client().post("pairings", json={"code": code})
    dice_table.wait_until(lambda snapshot: snapshot.active_prompt.layer == "play")
    monkeypatch.setattr(pairings, "CODE_LIFETIME_SECONDS", 1)
    request_display_code(dice_table, "fox")
    dice_table.wait_until(
        lambda snapshot: snapshot.active_prompt.layer == "play" and "too old" in snapshot.announcement.text
    )


def test_pairing_code_is_redacted_from_log_and_bug_report(dice_table, data_directory, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    configure_logging(data_directory)
    code = request_display_code(dice_table, "croupier")
    dice_table.press_button(Button.OK, "hold")
    logging.getLogger("firmware").info("Cannot say: %s", dice_table.snapshot.display_content)
    logging.root.handlers[0].close()
    (data_directory / "croupier.log.1").write_text(
        f"INFO firmware.table.service: Code {' '.join(code)}. Press OK for: Done.\n"
    )
    with zipfile.ZipFile(io.BytesIO(dice_table.croupier_client.get("bug-report.zip").content)) as report_archive:
        for log_text in ((data_directory / "croupier.log").read_text(), report_archive.read("croupier.log").decode()):
            assert "Cannot say" in log_text
            assert code not in log_text.replace(" ", "")
