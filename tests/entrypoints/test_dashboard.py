"""The dashboard in a real browser."""

import json
import threading
from dataclasses import replace

import pytest
from playwright.sync_api import Error, expect

from autopr_shell.runs.store import Store
from tests.rig import cart
from tests.rig.browser import browser_page
from tests.rig.github import refusal
from tests.rig.serving import cart_servers, replaying

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
POLL_MS = 3000  # how often the page asks for news

expect.set_options(timeout=60_000)


@pytest.fixture
def server(repo, github, tmp_path, need):
    """Markup is in all that others write. The tests of a run wait for the file `go`."""
    need("chromium")
    github.add_issue(f"Cart total {MARKUP}", f"{cart.BODY} {MARKUP}", labels=["bug", MARKUP])
    repo.write({".github/autopr.toml": f"setup_command = 'true # {MARKUP}'"})
    fix = cart.edit("cart.py", "    return sum(prices)", f"    return round(sum(prices), 2)  # {MARKUP}")
    replay = replaying(
        tmp_path,
        cart.plan(summary=f"Round {MARKUP}"),
        fix,
        json.dumps({"title": "Round", "description": "Now."}),
    )
    waiting = f"until [ -e {tmp_path}/go ]; do sleep 0.05; done; {cart.QUICK_TESTS}"
    with cart_servers(repo) as serve:
        yield serve(where=tmp_path / "home", AUTOPR_TEST_COMMAND=waiting, **replay)


@pytest.fixture
def page(server):
    """It must raise no error, break no policy and ask no other host."""
    faults = []
    with browser_page(reduced_motion="reduce") as page:
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
        yield page
    assert faults == []


def shows(place, *texts):
    for text in texts:
        expect(place.get_by_text(text).first).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def part(page, name):
    return page.get_by_role("region", name=name)


def test_from_an_issues_link_to_an_open_pull_request(page, server, github, tmp_path):
    unlock(page, server)
    preview_and_start(page, github)
    cancel_repeat_and_consent(page)
    watch(page, tmp_path / "go")
    read_the_fix(page)
    fits_a_phone_and_both_themes(page)
    store = Store(tmp_path / "cache/runs")
    (ready,) = store.in_states(["ready"])
    edit_and_approve(page, server, github, ready.id)
    for number in range(30):
        store.add(replace(ready, id=f"copy{number}", issue_title=f"Copy {number}"), store.patch(ready.id))
    browse_and_reject(page)
    keep_the_focus_on_a_run(page, lambda: store.add(replace(ready, id="newer", issue_title="Newer")))
    read_the_api(page, server)
    lose_the_way_and_the_server(page, server)


def unlock(page, server):
    page.goto(server.url)
    shows(page, "This dashboard is locked")
    page.goto(server.link)
    assert (page.url, page.evaluate("document.cookie")) == (f"{server.url}/", "")
    shows(page, "No runs yet")
    with pytest.raises(Error, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x</b>'")


def preview_and_start(page, github):
    page.keyboard.type("o/r#9\n")
    shows(page.get_by_role("alert"), "GitHub has no issue o/r#9")
    page.get_by_role("textbox").fill(f"{github.url}/o/r/issues/1")
    page.keyboard.press("Enter")
    shows(page, f"Cart total {MARKUP}", f"{cart.BODY} {MARKUP}")
    expect(page.get_by_role("list", name="Labels").get_by_role("listitem")).to_have_text(["bug", MARKUP])
    expect(page.locator("main :is(img, b)")).to_have_count(0)
    for key in ("Tab", "Tab", "Tab", "Enter"):  # past Preview and the issue's link
        page.keyboard.press(key)


def cancel_repeat_and_consent(page):
    shows(page, f"true # {MARKUP}")
    press(page, "Cancel run")
    shows(page, "This run was cancelled")
    second_click = "it => (it.dispatchEvent(new MouseEvent('click', {detail: 2})), it.ariaDisabled)"
    assert page.get_by_role("button", name="Run again").evaluate(second_click) is None
    press(page, "Run again")
    press(page, "Run it")


def watch(page, go):
    shows(page.get_by_role("log"), "Setting up: true", "with the change")
    steps = page.get_by_role("list", name="Steps").get_by_role("listitem")
    expect(steps.nth(4)).to_have_text("Test: in progress")
    expect(steps.nth(3)).to_have_text("Edit: done")
    expect(steps.nth(5)).to_have_text("Describe: not started")
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.57")
    page.set_viewport_size({"width": 320, "height": 1200})  # the lines wrap, and the log keeps to its end
    expect(page.get_by_role("log").locator("div").last).to_be_in_viewport()
    go.touch()


def read_the_fix(page):
    shows(page.locator("main"), "Ready for review", "3 calls to", "0 tokens in")
    shows(part(page, "Located files"), "cart.py", "mentions")
    shows(part(page, "Plan"), f"Round {MARKUP}", "high confidence")
    shows(part(page, "Test evidence"), "Passed", "Tests fail without the fix", "on the host")
    added = page.get_by_role("table", name="cart.py").locator(".added")
    shows(added, f"# {MARKUP}")
    expect(added.locator(".keyword")).to_have_text("return")
    expect(page.locator(":is(main, nav) :is(img, b)")).to_have_count(0)


def fits_a_phone_and_both_themes(page):
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    press(page, "Switch between light and dark")
    expect(page.locator("body")).to_have_css("background-color", light)


def edit_and_approve(page, server, github, run_id):
    page.get_by_label("Title").fill("My title")
    page.get_by_label("Body").fill("My body, for @someone.")
    page.clock.install()
    page.reload()
    github.can_push = False
    page.route("**/events", lambda route: route.abort())  # so that the answer comes before the news
    seen = threading.Event()
    github.once("GET", "/repos/o/r", lambda respond: seen.wait(60) and respond())
    press(page, "Approve")
    server.wait(run_id, "publishing")
    page.clock.fast_forward(POLL_MS)
    shows(page.locator("main"), "Publishing")
    seen.set()
    shows(page.locator("main"), "Ready for review")
    shows(page, "You cannot push to o/r. Fork it")
    assert github.writes == []

    github.once("POST", "/forks", lambda _: refusal(403, "Not today"))
    press(page, "Yes, go ahead")
    shows(page.get_by_role("alert"), "Not today")
    github.can_push = True
    press(page, "Approve")
    expect(page.get_by_role("link", name="See the pull request")).to_have_attribute(
        "href", f"{github.url}/o/r/pull/1"
    )
    shows(part(page, "Pull request"), "Disarmed")
    assert [(pull["title"], pull["body"][:8]) for pull in github.pulls] == [("My title", "My body,")]


def browse_and_reject(page):
    page.get_by_role("link", name="New run").click()
    press(page, "Older runs")
    runs = page.get_by_role("navigation", name="Runs")
    shows(runs, "Approved", "Cancelled")
    runs.get_by_role("link", name="Copy 29").press("Enter")
    expect(page.get_by_role("heading", name="Copy 29")).to_be_focused()
    press(page, "Reject")
    shows(runs, "Rejected")
    expect(page.get_by_label("Title")).not_to_be_editable()


def keep_the_focus_on_a_run(page, add_newer):
    link = page.get_by_role("link", name="Copy 20")
    link.focus()
    add_newer()
    page.clock.fast_forward(POLL_MS)
    shows(page, "Newer")
    expect(link).to_be_focused()


def read_the_api(page, server):
    page.get_by_role("link", name="API").click()
    page.get_by_text("/run", exact=True).click()
    shows(page.locator("details[open]"), "Queues a run", "issue_number", f"curl -X POST '{server.url}/run'")


def lose_the_way_and_the_server(page, server):
    page.goto(f"{server.url}/#/runs/copy0")
    expect(page).to_have_title("Ready for review · o/r#1 · autopr")
    page.goto(f"{server.url}/#/runs/unknown")
    shows(page, "There is no such run.")
    expect(page).to_have_title("autopr")
    server.stop()
    page.get_by_role("link", name="New run").click()
    shows(page, "The server cannot be reached.")
