"""An event's details, from an email onto given artwork."""

from datetime import date
from random import Random

from PIL import Image, ImageDraw, ImageOps

from tasks.suites.workflows.checks.artwork import thumbnail_of
from tasks.suites.workflows.documents import long_date, text_file
from tasks.suites.workflows.instance import Instance
from tasks.suites.workflows.pictures import encoded

PROMPT = (
    "Make poster.png for the event in email.txt. Put its name, date, start time, venue and ticket price on "
    "artwork.png, at most 30 words in all, and keep the picture's size."
)
EVENTS = ("Lantern Night", "Harvest Dance", "Jazz Evening", "Comedy Club", "Poetry Slam", "Film Quiz")
VENUES = ("Corn Hall", "Mill Theatre", "Harbour Rooms", "Orchard Barn", "Station Gallery")
TIMES = {"6:30 pm": "18:30", "6:45 pm": "18:45", "7:15 pm": "19:15", "7:45 pm": "19:45", "8:15 pm": "20:15"}
PRICES = tuple(f"{dollars}.50" for dollars in range(9, 18))
DAYS = range(21, 29)
"""None is an hour, a minute or a price here, which beside the month would read as a second date."""
WIDTH, HEIGHT = 720, 900


def make(rng: Random) -> Instance:
    event, (venue, usual) = rng.choice(EVENTS), rng.sample(VENUES, 2)
    time, price = rng.choice(list(TIMES)), rng.choice(PRICES)
    day = date(2027, rng.randint(1, 12), rng.choice(DAYS))
    details = [
        f"{event} is on {long_date(day)} and starts at {time}. Tickets are ${price}.",
        f"The {usual} is closed, so this year we are in the {venue}.",
    ]
    artwork = _artwork(rng)

    task = Instance(PROMPT, ("ReadText", "AddText", "OCR"))
    task.files = {"email.txt": text_file("Subject: Poster", "", *details), "artwork.png": encoded(artwork, "PNG")}
    poster = task.asks_for("poster.png")

    task.group("design", "The poster looks as asked.", 1)
    poster.must("brief", "poster.png has legible text, of at most 30 words.", words={"min": 1, "max": 30})
    poster.must(
        "artwork",
        "It is the artwork, at its own size, with text on it.",
        width=WIDTH,
        height=HEIGHT,
        words={"min": 1},
        python="checks.artwork:shows",
        arguments={"thumbnail": thumbnail_of(artwork)},
    )
    task.group("details", "The details are right and legible.", 5)
    for what, value, pool in (
        ("name", event, EVENTS),
        ("date", str(day), [str(day.replace(day=other)) for other in DAYS]),
        ("time", TIMES[time], TIMES.values()),
        ("venue", venue, VENUES),
        ("price", price, PRICES),
    ):
        others = [other for other in pool if other != value]
        poster.must(what, f"It shows the right {what}, and no other.", text=value, without=others)

    task.read("email.txt", *details)
    words = f"{event}\n\n{long_date(day)}\n{time}\n{venue}\nTickets ${price}"
    task.call("AddText", image="artwork.png", text=words, position="mm", color="white", filename=poster.name)
    return task.ending("The poster is poster.png.")


def _artwork(rng: Random) -> Image.Image:
    """A town at dusk."""
    top, bottom = rng.choice((("#10163a", "#b4506e"), ("#082a3a", "#3f9c8f"), ("#24103a", "#d07a45")))
    sky = ImageOps.colorize(Image.linear_gradient("L").resize((WIDTH, HEIGHT)), top, bottom)
    draw = ImageDraw.Draw(sky)
    draw.circle((rng.randint(90, WIDTH - 90), rng.randint(80, 130)), 55, "#f6e7b4")
    for colour, tallest in (("#3a3050", 290), ("#0d0b18", 180)):
        left = 0
        while left < WIDTH:
            right = left + rng.randint(45, 100)
            draw.rectangle((left, HEIGHT - rng.randint(tallest // 3, tallest), right, HEIGHT), colour)
            left = right + rng.randint(0, 40)
    return sky
