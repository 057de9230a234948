"""Helpers that open pages in the system's Chromium and enter moves through the user interface."""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from skip_conditions import require_program

from firmware.rules.fields import Choice, Dice, MoveDraft, MultipleChoice, Number, Spin

KIOSK_VIEWPORT = (800, 480)
PHONE_VIEWPORT = (390, 760)
TELEVISION_VIEWPORT = (1920, 1080)
TABLET_VIEWPORT = (1024, 768)
LAPTOP_VIEWPORT = (1280, 720)
TIMEOUT_MS = 90_000  # reached only by a failing test
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def launch_chromium(*extra_flags):
    executable_path = require_program("chromium")
    expect.set_options(timeout=TIMEOUT_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable_path, args=[*_CHROMIUM_FLAGS, *extra_flags]) as browser,
    ):
        yield browser


class BrowserSession:
    """Opens browser pages. On exit, asserts that none raised an error or made a cross-origin request."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self._page_errors = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for context in self._contexts:
            context.close()
        assert self._page_errors == [], self._page_errors

    def open_page(self, url, viewport_size=KIOSK_VIEWPORT, reduced_motion="reduce", **options):
        origin = "/".join(url.split("/")[:3])
        context = self._browser.new_context(
            viewport={"width": viewport_size[0], "height": viewport_size[1]}, reduced_motion=reduced_motion, **options
        )
        context.set_default_timeout(TIMEOUT_MS)
        self._contexts.append(context)
        page = context.new_page()
        page.on("pageerror", self._page_errors.append)
        page.on(
            "console", lambda message: "Content Security" in message.text and self._page_errors.append(message.text)
        )
        page.on(
            "request",
            lambda request: (
                request.url.removeprefix("blob:").startswith(origin) or self._page_errors.append(request.url)
            ),
        )
        page.goto(url)
        return page


def find_button(container, name):
    return container.get_by_role("button", name=name, exact=True)


def assert_page_accessible(page):
    """Assert that `page` has no axe-core violations and no horizontal overflow."""
    violations = Axe().run(page).response["violations"]
    assert [
        (violation["id"], [node["html"][:120] for node in violation["nodes"][:3]]) for violation in violations
    ] == [], page.url
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def find_overlapping_elements(locator):
    """Return the texts of each pair of elements of `locator` that overlap by more than one pixel."""
    return locator.evaluate_all(
        """(all) => all.flatMap((one, index) => all.slice(index + 1).filter((other) => {
            const [a, b] = [one, other].map((each) => each.getBoundingClientRect());
            return Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > 1;
        }).map((other) => [one.textContent, other.textContent]))"""
    )


def find_clipped_elements(locator):
    """Return the texts of the elements of `locator` that overflow the viewport or their own box."""
    return locator.evaluate_all(
        """(all) => all.filter((each) => {
            const { left, top, right, bottom } = each.getBoundingClientRect();
            const spills = each.scrollHeight > each.clientHeight + 8 || each.scrollWidth > each.clientWidth + 1;
            return spills || left < -1 || top < -1 || right > innerWidth + 1 || bottom > innerHeight + 1;
        }).map((each) => each.textContent)"""
    )


def wait_for_render(page, snapshot):
    expect(page.locator("main")).to_have_attribute("data-at", f"{snapshot.step} {snapshot.position.depth}")


def submit_draft(page, snapshot, draft):
    position = snapshot.position
    action_request = draft.ask
    substitute_names = snapshot.roster.substitute_names
    wait_for_render(page, snapshot)
    first_field = position.get_next_field(MoveDraft(action_request))
    label = {Dice: "Enter a throw", Spin: "Enter where it stopped"}.get(
        type(first_field), substitute_names(action_request.label)
    )
    if not (action_button := find_button(page.locator(".actions"), label)).count():
        page.locator(f".seat.{action_request.seat.animal}").click()
    action_button.click()
    for field_index, value in enumerate(draft.values):
        field = position.get_next_field(MoveDraft(action_request, draft.values[:field_index]))
        _fill_field(page.locator(f'dialog[data-page="{field_index}"] .inside'), field, value, substitute_names)


def _fill_field(dialog, field, value, substitute_names):
    match field:
        case Dice():
            find_button(dialog, f"{min(value)} and {max(value)}").click()
        case Number() if len(range(field.low, field.high + 1, field.step)) <= 37:
            find_button(dialog, f"{field.currency}{value:,}").click()
        case Number():
            dialog.get_by_label("Amount").fill(str(value))
            find_button(dialog, "OK").click()
        case Choice():
            dialog.get_by_role("button").nth([option.value for option in field.options].index(value)).click()
        case MultipleChoice():
            option_values = [option.value for option in field.options]
            for item in value:
                dialog.get_by_role("button").nth(option_index := option_values.index(item)).click()
                option_values[option_index] = None
            find_button(dialog, "OK").click()
