"""A kitchen's list of dishes, as a web page."""

from random import Random

from tasks.suites.workflows.documents import csv_file
from tasks.suites.workflows.instance import Instance, RequestedFile, alphabetical, call, group, reply

PROMPT = (
    "Turn dishes.csv into menu.html, tonight's menu for our bistro's website. Use the headings Starters, Mains and "
    "Desserts in that order, show each dish with its price, and leave out what is sold out."
)
COURSES = {
    "Starter": (range(12, 22), ("Leek soup", "Bruschetta", "Beetroot salad", "Calamari")),
    "Main": (range(32, 56), ("Mushroom risotto", "Roast chicken", "Grilled trout", "Lasagne", "Lamb tagine")),
    "Dessert": (range(10, 20), ("Lemon tart", "Tiramisu", "Apple crumble", "Cheesecake")),
}


def make(rng: Random) -> Instance:
    served = {course: rng.sample(COURSES[course][1], 2 if course == "Main" else 1) for course in COURSES}
    short = rng.choice(list(COURSES))
    sold_out = rng.choice([dish for dish in COURSES[short][1] if dish not in served[short]])
    courses = {dish: course for course, dishes in served.items() for dish in dishes} | {sold_out: short}
    prices = {dish: rng.choice(COURSES[course][0]) / 2 for dish, course in courses.items()}
    rows = [(d, c, f"{prices[d]:.2f}", "sold out" if d == sold_out else "available") for d, c in courses.items()]
    while rows[0][1] == "Starter":
        rng.shuffle(rows)
    dishes = [dish for dish in courses if dish != sold_out]
    sections = "".join(
        f"<h2>{course}s</h2><ul>{''.join(f'<li>{dish}: ${prices[dish]:.2f}</li>' for dish in listed)}</ul>"
        for course, listed in served.items()
    )

    menu = RequestedFile("menu.html")
    return Instance(
        prompt=PROMPT,
        files={"dishes.csv": csv_file([("dish", "course", "price", "status"), *rows])},
        tools=("ReadCSV", "HtmlFileGenerator", "ReadText"),
        checkpoints=[
            group(
                "layout",
                "The page is laid out as asked.",
                1,
                menu.opens(),
                menu.must("headings", "It has the three headings.", headings=list(COURSES)),
                menu.must("order", "The dishes come in the order of their courses.", 2, order=list(served.values())),
            ),
            group(
                "dishes",
                "The dishes and prices are right.",
                2,
                menu.must("served", "It has every dish but what is sold out.", 2, text=dishes, without=sold_out),
                *(
                    menu.must(
                        f"price-{n}",
                        f"Of the dishes on offer, number {alphabetical(d, dishes)} has the right price.",
                        number={"label": d, "value": prices[d]},
                    )
                    for n, d in enumerate(dishes, 1)
                ),
            ),
        ],
        chain=[
            call("ReadCSV", *map(",".join, rows), csv_file="dishes.csv"),
            call("HtmlFileGenerator", filename=menu.name, html_code=f"<h1>Tonight's menu</h1>{sections}"),
            reply("The menu is menu.html."),
        ],
    )
