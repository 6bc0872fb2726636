"""A kitchen's list of dishes, as a web page."""

from random import Random

from tasks.suites.workflows.documents import csv_file
from tasks.suites.workflows.instance import Instance, alphabetical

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

    task = Instance(PROMPT, ("ReadCSV", "HtmlFileGenerator", "ReadText"))
    task.files["dishes.csv"] = csv_file([("dish", "course", "price", "status"), *rows])
    menu = task.asks_for("menu.html")

    task.group("layout", "The page is laid out as asked.", 1)
    menu.opens()
    menu.must("headings", "It has the three headings.", headings=list(COURSES))
    menu.must("order", "The dishes come in the order of their courses.", 2, order=list(served.values()))
    task.group("dishes", "The dishes and prices are right.", 2)
    menu.must("served", "It has every dish but what is sold out.", 2, text=dishes, without=sold_out)
    for n, dish in enumerate(dishes, 1):
        requirements = f"Of the dishes on offer, number {alphabetical(dish, dishes)} has the right price."
        menu.states(f"price-{n}", requirements, dish, prices[dish])

    task.read("dishes.csv", *map(",".join, rows))
    menu.write(f"<h1>Tonight's menu</h1>{sections}")
    return task.ending("The menu is menu.html.")
