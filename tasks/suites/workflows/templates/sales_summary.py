"""A week of orders, added up by product."""

from random import Random

from tasks.suites.workflows.documents import csv_file
from tasks.suites.workflows.instance import Instance, alphabetical, cell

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

    task = Instance(PROMPT, ("ReadCSV", "Calculator", "XlsxFileGenerator", "ReadXLSX"))
    task.files["orders.csv"] = csv_file([("order", "product", "units", "unit_price"), *listed])
    book = task.asks_for("summary.xlsx")

    task.group("workbook", "The workbook is delivered.", 1)
    book.opens()
    book.must("products", "It names every product that was ordered.", text=products)
    task.group("figures", "The figures are right.", 5)
    for column, values in (("Units", units), ("Revenue", revenue)):
        for n, product in enumerate(products, 1):
            requirements = f"The {column} cell of product {alphabetical(product, products)} is right."
            book.must(f"{column.lower()}-{n}", requirements, cells=[cell(product, column, values[product])])
    book.states("total", "The Total row has the right revenue.", "total", total, 2)

    task.read("orders.csv", *(",".join(map(str, row)) for row in listed))
    task.call("Calculator", f"{total:g}", expression=" + ".join(f"{units[p]} * {prices[p]}" for p in products))
    book.write([*summary, ("Total", sum(units.values()), total)])
    return task.ending("The summary is in summary.xlsx.")
