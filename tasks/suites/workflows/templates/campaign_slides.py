"""What each advertising channel cost for a sign-up, on three slides."""

from random import Random

from tasks.suites.workflows.documents import csv_file
from tasks.suites.workflows.instance import (
    Instance,
    RequestedFile,
    alphabetical,
    call,
    cell,
    group,
    markdown_table,
    reply,
)

PROMPT = (
    "Make results.pptx, three slides on last month's ads in ads.csv: a title slide, a table of Channel, Spend and "
    'Cost per signup, and a last slide with a line "Best channel:" that names the one with the lowest cost per signup.'
)
CHANNELS = ("Email", "Radio", "Podcast", "Flyers", "Billboard", "Search")


def make(rng: Random) -> Instance:
    best, *rivals = ranked = rng.sample(CHANNELS, 3)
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

    deck, per_signup = RequestedFile("results.pptx"), ["cost per sign up", "cost/signup"]
    return Instance(
        prompt=PROMPT,
        files={"ads.csv": csv_file([("channel", "spend", "signups"), *rows])},
        tools=("ReadCSV", "Calculator", "PptxFileGenerator", "ReadPPTX"),
        checkpoints=[
            group(
                "deck",
                "The deck is delivered.",
                1,
                deck.opens(),
                deck.must("slides", "It has three slides, and names every channel.", slides=3, text=channels),
            ),
            group(
                "table",
                "The table is right.",
                4,
                deck.must("spend", "Every Spend is right.", cells=[cell(c, "Spend", spend[c]) for c in channels]),
                *(
                    deck.must(
                        f"cost-{n}",
                        f"The cost per signup of channel {alphabetical(c, channels)} is right.",
                        cells=[cell(c, per_signup, cost[c])],
                    )
                    for n, c in enumerate(channels, 1)
                ),
            ),
            group(
                "conclusion",
                "The conclusion is right.",
                2,
                deck.must(
                    "best",
                    '"Best channel" is the one with the lowest cost per signup.',
                    choice={"label": "best channel", "value": best, "rivals": rivals},
                ),
            ),
        ],
        chain=[
            call("ReadCSV", *(",".join(map(str, row)) for row in rows), csv_file="ads.csv"),
            *(call("Calculator", f"{cost[c]:g}", expression=f"{spend[c]} / {signups[c]}") for c in channels),
            call("PptxFileGenerator", filename=deck.name, slides_content_str=slides),
            reply("The slides are in results.pptx."),
        ],
    )
