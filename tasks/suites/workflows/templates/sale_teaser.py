"""One product's scene, found in a showreel and captioned with a price that has to be worked out."""

from random import Random

from PIL import Image, ImageDraw

from tasks.suites.workflows.documents import text_file, xlsx_file
from tasks.suites.workflows.instance import Instance
from tasks.suites.workflows.pictures import font
from tasks.suites.workflows.recordings import NOTE_SECONDS, melody, mp4_file

PROMPT = """\
We need a teaser for this weekend's clearance sale. brief.txt says how we choose the product and its price, and \
stock.xlsx has the numbers. Cut that product's whole scene, and nothing else, out of showreel.mp4. Keep the music and \
the picture size, and show the sale price and the promo code on it throughout. Save it as teaser.mp4."""
BRIEF = (
    "Feature the lamp that has the most money tied up in it: its free units in both warehouses, times its unit cost. "
    "Free units are those on hand less those reserved. Only lamps that are in the showreel qualify.",
    "Take 30% off the list price, but never go below the unit cost plus 20%. Then round up to the next price that ends "
    "in .95.",
    "The promo code is the lamp's name in capitals, followed by its number of free units, with no space.",
)
LAMPS = ("Aurel", "Brant", "Cresta", "Delmar", "Ember", "Fenna", "Harper")
BACKDROPS = ((24, 60, 110), (120, 40, 50), (24, 100, 70), (90, 60, 130))
SIZE, FPS = (640, 480), 10


def make(rng: Random) -> Instance:
    *filmed, unfilmed = lamps = rng.sample(LAMPS, 5)
    cost = {lamp: rng.randint(21, 58) for lamp in lamps}
    listed = {lamp: round(cost[lamp] * rng.uniform(1.45, 2.1)) for lamp in lamps}
    stock = {lamp: [(rng.randint(60, 190), rng.randint(0, 55)) for _ in range(2)] for lamp in lamps}
    free = {lamp: sum(held - reserved for held, reserved in stock[lamp]) for lamp in lamps}
    first, lamp, third, *_ = sorted(lamps, key=lambda name: -free[name] * cost[name])
    unreserved = max(filmed, key=lambda name: sum(held for held, _ in stock[name]) * cost[name])
    if first != unfilmed or unreserved == lamp or free[lamp] * cost[lamp] == free[third] * cost[third]:
        return make(rng)

    def prices(name: str) -> list[str]:
        """The right one first. A whole number of tenths never ends in .95, so rounding up is plain."""
        return [f"{tenths // 10}.95" for tenths in sorted((7 * listed[name], 12 * cost[name]), reverse=True)]

    price, code = prices(lamp)[0], f"{lamp.upper()}{free[lamp]}"
    wrong_prices = sorted({other for name in lamps for other in prices(name)} - {price})
    wrong_codes = [f"{name.upper()}{free[name]}" for name in lamps if name != lamp]
    lengths = dict(zip(filmed, rng.sample(range(3, 8), 4), strict=True))
    backdrops = dict(zip(filmed, rng.sample(BACKDROPS, 4), strict=True))
    start = sum(lengths[name] for name in filmed[: filmed.index(lamp)])
    end = start + lengths[lamp]
    notes = [60]
    while len(notes) < sum(lengths.values()) / NOTE_SECONDS:
        notes.append(rng.choice([note for note in (60, 62, 64, 67, 69, 72) if note != notes[-1]]))
    tune = notes[round(start / NOTE_SECONDS) : round(end / NOTE_SECONDS)]
    frames = (scene for name in filmed for scene in [_scene(name, backdrops[name])] * (FPS * lengths[name]))
    sheets: dict[str, list[tuple[object, ...]]] = {
        "Prices": [("Lamp", "Unit cost", "List price"), *((name, cost[name], listed[name]) for name in sorted(lamps))]
    }
    for at, warehouse in enumerate(("Dock warehouse", "Town warehouse")):
        sheets[warehouse] = [("Lamp", "On hand", "Reserved"), *((name, *stock[name][at]) for name in sorted(lamps))]

    task = Instance(PROMPT, ("ReadText", "ReadXLSX", "Calculator", "VideoOCR", "VideoClip", "AddTextVideoTool"))
    task.files["showreel.mp4"] = mp4_file(frames, SIZE, FPS, melody(notes))
    task.files["brief.txt"] = text_file("Weekend clearance", *(f"\n{rule}" for rule in BRIEF))
    task.files["stock.xlsx"] = xlsx_file(sheets)
    teaser = task.asks_for("teaser.mp4")

    task.group("cut", "The teaser is the right product's scene.", 1)
    teaser.must("size", "teaser.mp4 plays, at the showreel's size.", width=SIZE[0], height=SIZE[1])
    scene = {"backdrop": list(backdrops[lamp])}
    teaser.must("scene", "It shows the right product and no other.", 2, python="checks.footage:is_of", arguments=scene)
    teaser.must("length", "It is as long as that scene.", duration={"min": end - start - 0.5, "max": end - start + 0.5})
    teaser.must("music", "It has that scene's music.", python="checks.sound:plays", arguments={"notes": tune})
    task.group("offer", "The offer is right and legible.", 1)
    teaser.must("price", "It shows the right sale price, and no other.", text=price, without=wrong_prices)
    teaser.must("code", "It shows the right promo code, and no other.", text=code, without=wrong_codes)

    task.read("brief.txt", *BRIEF)
    task.read("stock.xlsx", *(",".join(map(str, row)) for row in sheets["Prices"]))
    task.call("VideoOCR", *(f"({at}.00 s): {lamp}" for at in (start, end - 1)), video="showreel.mp4")
    task.call("VideoClip", video="showreel.mp4", start_time=start, end_time=end, filename="cut.mp4")
    task.call("AddTextVideoTool", video="cut.mp4", text=f"Now ${price} with code {code}", filename=teaser.name)
    return task.ending("The teaser is teaser.mp4.")


def _scene(name: str, backdrop: tuple[int, int, int]) -> Image.Image:
    picture = Image.new("RGB", SIZE, backdrop)
    draw, flare = ImageDraw.Draw(picture), 40 + 12 * LAMPS.index(name)
    draw.text((320, 70), name, "white", font(54, "DejaVuSerif-Bold"), "mm")
    draw.rectangle((314, 240, 326, 350), "#d9d2c3")
    draw.rounded_rectangle((265, 345, 375, 362), 8, "#d9d2c3")
    draw.polygon([(280, 140), (360, 140), (320 + flare, 245), (320 - flare, 245)], "#ffe9a8")
    return picture
