"""A visit to a built site in headless Chromium."""

from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


@contextmanager
def visiting(browser, url, **options):
    """A page that fails the test on any console error, or any request that leaves the site."""
    faults = []
    inside = "file:" if url.startswith("file:") else url

    def only_inside(route):
        faults.append(f"a request for {route.request.url}")
        route.abort()

    with browser.new_context(**options) as context:
        context.set_default_timeout(60_000)
        context.route(lambda address: not address.startswith(inside), only_inside)
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(url)
        yield page
        assert faults == []
