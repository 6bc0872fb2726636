"""What each advertising channel cost for a sign-up, on three slides."""

from random import Random

from tasks.suites.workflows.documents import csv_file
from tasks.suites.workflows.instance import Instance, alphabetical, cell, markdown_table

PROMPT = (
    "Make results.pptx, three slides on last month's ads in ads.csv: a title slide, a table of Channel, Spend and "
    'Cost per signup, and a last slide with a line "Best channel:" that names the one with the lowest cost per signup.'
)
CHANNELS = ("Email", "Radio", "Podcast", "Flyers", "Billboard", "Search")


def make(rng: Random) -> Instance:
    best, *_ = ranked = rng.sample(CHANNELS, 3)
    cost = dict(zip(ranked, sorted(halves / 2 for halves in rng.sample(range(7, 30), 3)), strict=True))
    # The best channel does not have the most signups.
    few, some, many = sorted(rng.sample(range(40, 200, 2), 3))
    signups = dict(zip(ranked, (some, many, few), strict=True))
    spend = {channel: round(cost[channel] * signups[channel]) for channel in ranked}
    channels = sorted(ranked)
    rows = [(channel, spend[channel], signups[channel]) for channel in channels]
    table = [("Channel", "Spend", "Cost per signup"), *((c, f"${spend[c]:,}", f"${cost[c]:.2f}") for c in channels)]
    slides = [
        {"title": "Last month's ads", "content": "What a signup cost us"},
        {"title": "Results by channel", "content": markdown_table(table)},
        {"title": "Conclusion", "content": f"Best channel: {best}"},
    ]

    task = Instance(PROMPT, ("ReadCSV", "Calculator", "PptxFileGenerator", "ReadPPTX"))
    task.files["ads.csv"] = csv_file([("channel", "spend", "signups"), *rows])
    deck = task.asks_for("results.pptx")

    task.group("deck", "The deck is delivered.", 1)
    deck.opens()
    deck.must("slides", "It has three slides, and names every channel.", slides=3, text=channels)
    task.group("table", "The table is right.", 4)
    deck.must("spend", "Every Spend is right.", cells=[cell(c, "Spend", spend[c]) for c in channels])
    for n, channel in enumerate(channels, 1):
        requirements = f"The cost per signup of channel {alphabetical(channel, channels)} is right."
        deck.must(f"cost-{n}", requirements, cells=[cell(channel, ["cost per sign up", "cost/signup"], cost[channel])])
    task.group("conclusion", "The conclusion is right.", 2)
    deck.picks("best", '"Best channel" is the one with the lowest cost per signup.', "best channel", best, ranked)

    task.read("ads.csv", *(",".join(map(str, row)) for row in rows))
    for channel in channels:
        task.call("Calculator", f"{cost[channel]:g}", expression=f"{spend[channel]} / {signups[channel]}")
    deck.write(slides)
    return task.ending("The slides are in results.pptx.")
