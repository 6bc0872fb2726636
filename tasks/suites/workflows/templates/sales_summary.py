"""A week of orders, added up by product."""

from random import Random

from tasks.suites.workflows.documents import csv_file
from tasks.suites.workflows.instance import Instance, RequestedFile, alphabetical, call, cell, group, reply

PROMPT = (
    "orders.csv has last week's orders at my market stall. Make summary.xlsx with one row for each product, "
    "the columns Product, Units and Revenue, and a Total row at the bottom."
)
PRODUCTS = ("Honey", "Jam", "Granola", "Chutney", "Cider", "Fudge", "Pesto", "Mustard")


def make(rng: Random) -> Instance:
    products = rng.sample(PRODUCTS, 3)
    prices = dict(zip(products, (halves / 2 for halves in rng.sample(range(9, 26), 3)), strict=True))
    orders = [(product, rng.randint(4, 19)) for count, product in enumerate(products, 1) for _ in range(count)]
    rng.shuffle(orders)
    listed = [(101 + n, product, count, f"{prices[product]:.2f}") for n, (product, count) in enumerate(orders)]
    units = {product: sum(count for name, count in orders if name == product) for product in products}
    revenue = {product: units[product] * prices[product] for product in products}
    total = sum(revenue.values())
    summary = [("Product", "Units", "Revenue"), *((p, units[p], revenue[p]) for p in products)]

    book = RequestedFile("summary.xlsx")
    columns = (("Units", units), ("Revenue", revenue))
    figures = [
        book.must(
            f"{column.lower()}-{n}",
            f"The {column} cell of product {alphabetical(p, products)} is right.",
            cells=[cell(p, column, values[p])],
        )
        for column, values in columns
        for n, p in enumerate(products, 1)
    ]
    return Instance(
        prompt=PROMPT,
        files={"orders.csv": csv_file([("order", "product", "units", "unit_price"), *listed])},
        tools=("ReadCSV", "Calculator", "XlsxFileGenerator", "ReadXLSX"),
        checkpoints=[
            group(
                "workbook",
                "The workbook is delivered.",
                1,
                book.opens(),
                book.must("products", "It names every product that was ordered.", text=products),
            ),
            group(
                "figures",
                "The figures are right.",
                5,
                *figures,
                book.must(
                    "total", "The Total row has the right revenue.", 2, number={"label": "total", "value": total}
                ),
            ),
        ],
        chain=[
            call("ReadCSV", *(",".join(map(str, row)) for row in listed), csv_file="orders.csv"),
            call("Calculator", f"{total:g}", expression=" + ".join(f"{units[p]} * {prices[p]}" for p in products)),
            call("XlsxFileGenerator", filename=book.name, data_str=[*summary, ("Total", sum(units.values()), total)]),
            reply("The summary is in summary.xlsx."),
        ],
    )
