"""The page as a user meets it."""

import json
from dataclasses import replace

import numpy as np
import pytest

from f3dkit.export.formats import export, export_saved
from f3dkit.plan import floor_plan, gap
from f3dkit.scene import Scene
from tests.f3dkit.page.browsers import DESKTOP, PHONE, wait_for
from tests.f3dkit.page.scenes import GREY, study
from tests.f3dkit.plan_scenes import LENS, as_panorama, as_scan, in_camera, room
from tests.f3dkit.test_export import HOSTILE, known_scene
from tests.f3dkit.test_materials import PICTURE, SOFA, furnished, photo_of

BACKDROP = (0xEE, 0xF0, 0xF2)
CHAIR = (-0.9, 3.3, 0.45)  # right, ahead and up
ORBIT = "#orbit-figure .view"


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    scene = replace(study(), pixels=GREY).with_warning("dark", "The photo is dark.")
    export(scene, GREY, folder, "my study", ["json", "html"])
    return folder / "my study.html"


def page_of(scene, photo, folder):
    return export(scene, photo, folder, "a", ["html"])[0]


def in_photo(browser, *point):
    corner, far = browser.box("#overlay")
    return corner + LENS.project(in_camera(*point)) / (LENS.width, LENS.height) * (far - corner)


def in_plan(browser, right_m, ahead_m):
    drawing = browser.js("JSON.parse(document.getElementById('data').textContent).drawing")
    corner, far = browser.box("#plan-figure .sheet")
    return corner + np.array(drawing["T_svg_world"]) @ (right_m, -ahead_m, 1) / drawing["view_box"][2:] * (far - corner)


def room_pixels(browser):
    return np.abs(browser.picture(ORBIT)[8:-8, 8:-8] - BACKDROP).max(-1) > 6


def differs(first, second):
    return np.abs(first - second).max(-1) > 25


def plan_a_room(browser, page, folder, size):
    """Choose, measure, try a box, correct, delete and download."""
    browser.open(page, size)
    assert browser.ask("#no-webgl", "it.hidden") and "The photo is dark." in browser.text(".warning")
    browser.click(in_photo(browser, *CHAIR))
    assert browser.text("#chosen").startswith("chair-1 score 0.90 Width 0.5 m 0.4–0.7 m Height 0.9 m 0.7–1.1 m")
    assert browser.box(".answer")[1, 1] <= size[1] and browser.js("document.documentElement.scrollWidth") <= size[0]
    browser.click("#delete")

    browser.click("[value=ruler]")
    browser.click(in_photo(browser, -2, 5, 0) + np.array([3, -2]))
    browser.click("[value=plan]")
    browser.click(in_plan(browser, 2, 5) + np.array([-2, 3]))
    assert browser.text("#chosen") == "Length 4.0 m 3.4–4.7 m"
    assert browser.ask("[data-object='0']", "it.style.display") == "none"
    browser.fill("#true-length", "44")
    browser.press("Enter")
    assert "doesn't fit the scene" in browser.text("#rescale-fault")
    browser.fill("#true-length", "440cm")
    browser.press("Enter")
    assert browser.text("#chosen") == "Length 4.40 m as measured"
    assert browser.ask("[data-length-m='4.0000']", "it.textContent") == "4.40\xa0m"

    browser.click("[value=box]")
    browser.fill("#box-size input", "0,5 m")
    browser.js("scrollTo(0, 0)")
    browser.click(in_plan(browser, 0, 3.7))
    assert browser.text("#chosen").startswith("Fits here")
    browser.drag([in_plan(browser, 0, 3.7), in_plan(browser, 0.5, 4), in_plan(browser, 0.8, 4.3)])
    assert browser.text("#chosen") == "Collides It hits desk-2."
    browser.click(in_plan(browser, -1.5, 4.2))
    assert browser.text("#chosen") == "Collides It is in the way of door-4."
    browser.click(in_plan(browser, 2.5, -0.3))
    assert browser.text("#chosen").startswith("Unknown")

    path = browser.download("#download", folder)
    assert path.name == "my study-edited.json"
    return path


def test_a_room_is_planned_in_chromium_and_its_download_exported(chromium, page, tmp_path):
    path = plan_a_room(chromium, page, tmp_path, DESKTOP)
    page.with_suffix(".npz").copy_into(tmp_path)
    scene = Scene.load(path)
    assert scene.objects.names()[:2] == ["desk-1", "lamp-2"] and scene.objects.support[1].index == 0
    assert scene.room.height == pytest.approx(2.75) and scene.pixels is not None
    export_saved(path, tmp_path, ["svg"])
    assert "4.40 m" in (tmp_path / "my study-edited.svg").read_text("utf-8")


def test_a_room_is_planned_in_firefox(firefox, page, tmp_path):
    for size in (DESKTOP, PHONE):
        assert json.loads(plan_a_room(firefox, page, tmp_path, size).read_bytes())["room"]["height"] == pytest.approx(
            2.75
        )
    firefox.click("[value=orbit]")
    assert room_pixels(firefox).mean() > 0.2


def test_the_whole_room_shows_cannot_be_lost_and_comes_back(chromium, page):
    chromium.open(page)
    home, (corner, far) = chromium.picture(ORBIT), chromium.box(ORBIT)
    shown, middle = room_pixels(chromium), (corner + far) / 2
    assert shown.mean() > 0.2 and not shown[[0, -1]].any() and not shown[:, [0, -1]].any()
    for notches in (70, -60):
        chromium.drag([middle, np.add(middle, (800, -400))], "right")
        chromium.drag([middle, np.add(middle, (0, -450))])
        chromium.page.mouse.move(*middle)
        chromium.page.mouse.wheel(0, 100 * notches)
        assert room_pixels(chromium).mean() > 0.05 and differs(chromium.picture(ORBIT), home).mean() > 0.05
    chromium.click("#orbit-figure .reset")
    assert not differs(chromium.picture(ORBIT), home).any()
    chromium.drag([middle, np.add(middle, (0, -450))])
    red, _, blue = np.moveaxis(chromium.picture(ORBIT), -1, 0)
    assert (blue - red > 30).sum() > 100, "the grid shows only from above"
    chromium.click("#orbit-figure .reset")
    assert not differs(chromium.picture(ORBIT), home).any()

    overlay = chromium.picture("#overlay")
    lose = """Promise.all([...document.querySelectorAll("canvas")].map(async (canvas) => {
        const context = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
        const event = (name) => new Promise((done) => canvas.addEventListener(name, () => setTimeout(done)));
        context.loseContext();
        await event("webglcontextlost");
        context.restoreContext();
        await event("webglcontextrestored");
    }))"""
    chromium.js(lose)
    assert not differs(chromium.picture(ORBIT), home).any() and not differs(chromium.picture("#overlay"), overlay).any()


def test_the_grid_lies_on_the_floor_along_the_walls(chromium, tmp_path):
    turn = np.array([[np.cos(0.5), np.sin(0.5)], [-np.sin(0.5), np.cos(0.5)]])
    chromium.open(page_of(room([(-2.3, -1.2), (-2.3, 3.8), (1.7, 3.8), (1.7, -1.2)] @ turn), GREY, tmp_path))
    chromium.click("[value=ruler]")

    def contrast(x, y):
        """Around a point of the floor, which the ruler's dot finds in the 3D view."""
        chromium.click(in_plan(chromium, *(x, y) @ turn))
        column, row = (chromium.box(f"{ORBIT} circle").mean(0) - chromium.box(ORBIT)[0]).astype(int)
        chromium.click("#clear-ruler")
        return np.ptp(picture[row - 3 : row + 4, column - 3 : column + 4, 0])

    picture = chromium.picture(ORBIT)
    assert min(contrast(-1.3, 2.8), contrast(0.7, 1.8)) > 15 > 5 > contrast(-0.8, 2.3)


def test_everything_works_by_keyboard(chromium, page):
    chromium.open(page)
    home = chromium.picture(ORBIT)

    def tab_to(selector):
        wait_for(
            lambda: chromium.press("Tab") or chromium.js(f"document.activeElement.matches({json.dumps(selector)})")
        )

    tab_to(ORBIT)
    chromium.press("ArrowLeft", "ArrowLeft", "+", "w")
    assert differs(chromium.picture(ORBIT), home).mean() > 0.15
    chromium.press("r")
    tab_to("[name=object]")
    assert not differs(chromium.picture(ORBIT), home).any()
    chromium.press("ArrowDown")
    tab_to("#gap-to")
    chromium.press("d", "o")
    assert f"Gap to door-4: {gap(floor_plan(study()), 'desk', 'door').length_m:.1f} m (" in chromium.text("#chosen")
    tab_to("[name=tool]")
    chromium.press("ArrowRight")
    tab_to("#plan-figure .view")
    chromium.press("Enter", *["ArrowUp"] * 10, "Enter")
    pixels_per_m = np.linalg.norm(in_plan(chromium, 0, 0) - in_plan(chromium, 1, 0))
    assert chromium.text("#chosen").startswith(f"Length {40 / pixels_per_m:.1f} m")
    tab_to("[name=tool]")
    chromium.press("ArrowRight")
    tab_to("#plan-figure .view")
    before = chromium.box("#plan-figure .free path")
    chromium.press(*["ArrowLeft"] * 4)
    moved = chromium.box("#plan-figure .marks g:nth-last-child(2) path") - before
    np.testing.assert_allclose(moved, [(-0.2 * pixels_per_m, 0)] * 2, atol=1)
    assert chromium.js("[...document.querySelectorAll('canvas, .view')].every((own) => own.ariaLabel)")


def test_a_phone_scrolls_turns_and_drags_by_touch(chromium, page):
    chromium.open(page, PHONE)
    chromium.touch([in_photo(chromium, *CHAIR)])
    assert chromium.text("#chosen").startswith("chair-1")
    small = """[...document.querySelectorAll("button, select, summary, label, nav a")].filter((own) => own.offsetWidth
        && Math.min(own.offsetWidth, own.offsetHeight) < 44).map((own) => own.outerHTML)"""
    assert not chromium.js(small) and chromium.js("document.documentElement.scrollWidth") <= PHONE[0]
    assert chromium.box(".answer")[1, 1] <= PHONE[1]
    chromium.click("[value=orbit]")
    assert "Two fingers" in chromium.text("#orbit-figure figcaption")
    home, steps = chromium.picture(ORBIT), np.arange(6)[:, None]
    chromium.js("addEventListener('scrollend', () => { window.hasScrolled = true })")
    chromium.touch(chromium.box(ORBIT).mean(0) + steps * (1, -20))
    assert chromium.js("scrollY") > 50
    wait_for(lambda: chromium.js("window.hasScrolled"))
    chromium.js("scrollTo(0, 0)")
    assert not differs(chromium.picture(ORBIT), home).any()
    middle = chromium.box(ORBIT).mean(0)
    chromium.touch(middle + steps * (20, 0))
    assert differs(turned := chromium.picture(ORBIT), home).mean() > 0.1
    chromium.touch(middle + (30, 0) + steps * (10, -4), middle - (30, 0) + steps * (-10, -4))
    assert differs(chromium.picture(ORBIT), turned).mean() > 0.2 and chromium.js("scrollY") == 0

    chromium.click("[value=plan]")
    chromium.click("#objects tr:last-child td")
    assert chromium.text("#chosen").startswith("stool-6") and chromium.box(".answer")[0, 1] >= 0
    chromium.click("[value=box]")
    chromium.js("scrollTo(0, 0)")
    chromium.touch([in_plan(chromium, 0.8, 2)])
    chromium.touch(np.linspace(in_plan(chromium, 0.8, 2), in_plan(chromium, 0.8, 4.3), 6))
    assert chromium.text("#chosen") == "Collides It hits desk-2." and chromium.js("scrollY") == 0


def test_shapes_and_marks_lie_over_the_photo_and_edits_outlast_a_visit_elsewhere(chromium, tmp_path):
    scene, photo, owner = known_scene(166, 109)
    chromium.open(page_of(scene.with_warning("hostile", HOSTILE), photo, tmp_path))
    assert "<img src=x onerror=alert(1)>" in chromium.text(".warning")
    drawn, (corner, far) = chromium.picture("#overlay"), chromium.box("#overlay")
    chromium.page.fill("#opacity", "0")
    covered = differs(drawn, bare := chromium.picture("#overlay"))
    rows, columns = (np.arange(new) * old // new for new, old in zip(covered.shape, owner.shape, strict=True))
    is_object = owner[rows][:, columns] >= 0
    assert (covered & is_object).sum() > 0.9 * (covered | is_object).sum()

    unmarked = chromium.picture(ORBIT)
    chromium.click(corner + scene.camera.project(scene.objects.translation_m[1]) / (320, 240) * (far - corner))
    assert "<img src=x onerror=alert(1)>" in chromium.text("#chosen")
    assert (
        differs(chromium.picture("#overlay"), bare).sum() > 2000 < 4 * differs(chromium.picture(ORBIT), unmarked).sum()
    )
    chromium.click("#delete")
    chromium.click("#objects td")
    assert chromium.text("#chosen").endswith("Width 1.20 m Height 0.60 m Depth 0.80 m Distance 3.51 m")
    middle = chromium.box(f"{ORBIT} .chosen path").mean(0)
    chromium.click("#hide")
    chromium.click(middle)
    assert not chromium.text("#chosen").startswith("bed-1")

    chromium.goto("about:blank")
    chromium.page.go_back()
    chromium.wait_until_drawn()
    assert chromium.ask("#opacity", "it.value") == chromium.ask("#overlay", "it.style.opacity") == "0"
    assert "Deleted </script>" in chromium.text("#changes")
    chromium.click("#undo")
    assert chromium.ask("#edits", "it.hidden") and chromium.ask("#objects tr:last-child td", "it.offsetHeight")


def test_the_page_shows_textures_and_materials_as_in_the_photo(chromium, tmp_path):
    scene = furnished(SOFA, PICTURE)
    photo = photo_of(scene, {"art": lambda at: np.where(at[:, 1:2] > 1.5, (0.8, 0.1, 0.1), (0.1, 0.6, 0.1))})
    chromium.open(page_of(scene, photo, tmp_path), PHONE)
    chromium.ask(".view img", "it.remove()")
    chromium.click("#materials")
    shown = chromium.picture("#overlay")
    errors = np.abs(shown[np.arange(240) * len(shown) // 240][:, np.arange(320) * shown.shape[1] // 320] - photo).max(
        -1
    )
    x1, y1, x2, y2 = scene.objects.box_2d[1].astype(int)
    assert np.median(errors) < 25 and np.percentile(errors[y1:y2, x1:x2], 70) < 40


def test_scans_and_panoramas_show_the_photo_that_has_the_chosen_object(chromium, tmp_path):
    scan = as_scan(study(), [(0, 4, 135), (0.5, 0, 75)])  # a wall hides the stool from the first of these
    scan = replace(scan, views=tuple(replace(view, file=view.file + HOSTILE, pixels=GREY) for view in scan.views))
    panorama = np.full((256, 512, 3), 170, np.uint8)
    for scene, photo, name in ((scan, GREY, "photo-2.jpg</script>"), (as_panorama(study()), panorama, "Right")):
        chromium.open(page_of(scene, photo, tmp_path), PHONE)
        chromium.click("#objects tr:last-child td")
        assert chromium.ask("#viewpoint", "it.value").startswith(name)
        assert chromium.ask(".view img:not([hidden])", "it.alt").startswith(name)
        chromium.js("scrollTo(0, 0)")
        middle = chromium.box("#photo-figure .chosen path").mean(0)
        chromium.click("#objects td")
        chromium.page.select_option("#viewpoint", index=2 if scene is scan else 1)
        chromium.js("scrollTo(0, 0)")
        chromium.click(middle)
        assert chromium.text("#chosen").startswith("stool-6")


def test_scenes_without_a_room_or_furniture_open(chromium, tmp_path):
    scene, photo, _ = known_scene()
    empty = scene.with_objects(np.zeros(2, bool))
    for own in (empty, replace(scene, up=None, planes=()), replace(empty, up=None, planes=())):
        chromium.open(page_of(own, photo, tmp_path), PHONE)
        assert ("No furniture found." in chromium.text(".answer")) == (len(own.objects) == 0)
        chromium.click("[value=box]")
        chromium.click("#find-place")
        assert chromium.ask("#chosen .verdict", "it.textContent") in ("Fits here", "Unknown", "Collides")
        chromium.click("[value=orbit]")
        assert room_pixels(chromium).mean() > 0.1


def test_the_tools_work_without_webgl(chromium, page, tmp_path):
    refusal = "<script>HTMLCanvasElement.prototype.getContext = () => null</script><main>"
    (path := tmp_path / "a.html").write_text(page.read_text("utf-8").replace("<main>", refusal, 1), "utf-8")
    chromium.open(path)
    chromium.click(in_plan(chromium, *CHAIR[:2]))
    assert chromium.text("#chosen").startswith("chair-1") and "can't draw in 3D" in chromium.text(".notes")
