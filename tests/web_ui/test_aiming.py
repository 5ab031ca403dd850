"""Aiming a table's camera."""

import base64
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from dealer_assist.cli._drivers import attach
from dealer_assist.pit import ReaderSettings, TableSettings
from firmware_bridge.camera import EmulatedCamera
from tests.support import Api, open_pit, send, served, sign_in

VIEW, REGION = "/tables/1/camera/view", "/tables/1/camera/region"


@contextmanager
def camera_table(folder):
    tables = {"1": TableSettings(reader=ReaderSettings("", "camera")), "2": TableSettings()}
    with EmulatedCamera() as camera, open_pit(folder, tables=tables) as pit:
        readers = {"1": camera.reader()}
        attach(pit, readers)
        pit.start(readers)
        with served(pit) as url:
            yield pit, camera, url


def api_of(pit, url, role="supervisor"):
    return Api(url, pit.staff.add_token(role, role))


def view_of(api):
    """Waits for a picture."""
    while not (view := api.ask("POST", VIEW, {"aiming": True}).json):
        pass
    return view


def test_the_region_survives_a_restart(tmp_path):
    with camera_table(tmp_path) as (pit, _, url):
        api = api_of(pit, url)
        assert api.ask("POST", REGION, {"region": [0.25, 0, 0.5, 1]}).status == 200
        assert api.ask("POST", REGION, {"region": [0.75, 0, 0.5, 1]}).status == 400
    with camera_table(tmp_path) as (_, _, url):
        view = view_of(Api(url, api.headers["Authorization"].split()[1]))
    assert view["region"] == [0.25, 0, 0.5, 1]
    assert base64.b64decode(view["jpeg"]).startswith(b"\xff\xd8")


@pytest.mark.parametrize("opening", ["open", "bet 1 25", "card AS"])
def test_no_frame_is_shown_from_when_play_begins_until_the_table_closes(tmp_path, opening):
    with camera_table(tmp_path) as (pit, _, url):
        api = api_of(pit, url)
        view_of(api)
        api.send(opening)
        assert api.ask("POST", VIEW, {"aiming": True}).status == 409
        assert api.ask("POST", REGION, {"region": None}).status == 409
        api.wait_until(lambda state: state["reader"] == "online")
        api.send("close")
        assert view_of(api)["cards"] == []


def test_only_a_supervisor_aims_and_only_a_camera(tmp_path):
    with camera_table(tmp_path) as (pit, _, url):
        assert api_of(pit, url, "dealer").ask("POST", VIEW, {"aiming": True}).status == 403
        assert api_of(pit, url).ask("GET", "/tables/2/camera").status == 404


def test_the_camera_follows_the_burns_read_in_force(tmp_path, monkeypatch):
    with camera_table(tmp_path) as (pit, camera, _):
        told = []
        monkeypatch.setattr(camera.reader(), "set_burns_read", told.append)
        send(pit.table("1"), "rules standard burns_read=false")
        assert told[-1] is False


def test_a_supervisor_tries_a_card_and_drags_a_region_until_the_table_opens(tmp_path, page):
    with camera_table(tmp_path) as (pit, camera, url):
        sign_in(page, url, pit.staff, "supervisor")
        page.goto(f"{url}/tables/1/camera")
        page.get_by_role("button", name="Start aiming").click()
        expect(page.locator("#cards")).to_have_text("Show the camera a card.")
        expect(page.locator("#no-picture")).to_be_hidden()
        for _ in range(5):  # the page looks only so often, and a card soon passes
            camera.draw("KH")
        page.wait_for_selector("#cards [data-card=KH]", state="attached")
        assert not pit.table("1").standing.game.shoe.used

        box = page.locator("#picture").bounding_box()
        page.mouse.move(box["x"] + 0.2 * box["width"], box["y"] + 0.1 * box["height"])
        page.mouse.down()
        page.mouse.move(box["x"] + 0.8 * box["width"], box["y"] + 0.9 * box["height"])
        page.mouse.up()
        expect(page.locator("#outcome")).to_have_text("Saved.")
        assert camera.reader().view().region == (0.2, 0.1, 0.6, 0.8)

        send(pit.table("1"), "open")
        expect(page.get_by_text("Not while a shoe is in play")).to_be_visible()
        expect(page.locator("canvas")).to_be_hidden()
