"""For each template of the workflows suite, a right deliverable that is laid out unlike the reference solution's.

A function takes the task and `v`, each leaf's expected value by its id, and gives the files.
"""

from datetime import date
from io import BytesIO

from PIL import Image, ImageDraw
from pptx import Presentation

from tasks.suites.workflows.documents import csv_file, docx_file, pdf_file, xlsx_file
from tasks.suites.workflows.pictures import encoded, font
from tasks.suites.workflows.recordings import melody, wav_file


def check(task, leaf):
    return next(each.check for each in task.leaves() if each.id == leaf)


def row_of(task, leaf):
    return check(task, leaf).cells[0].row[0][0]


def label_of(task, leaf):
    return check(task, leaf).number.label[0][0]


def source(task, name):
    return next(file.source for file in task.files if file.path == name)


def pptx_file(*slides):
    """A slide is a title, then lines, tables and the bytes of pictures."""
    deck = Presentation()
    for title, *parts in slides:
        shapes = deck.slides.add_slide(deck.slide_layouts[5]).shapes
        shapes.title.text = title
        for number, part in enumerate(parts, 2):
            place = 0, number * 10**6, 8 * 10**6, 10**6
            if isinstance(part, str):
                shapes.add_textbox(*place).text = part
            elif isinstance(part, bytes):
                shapes.add_picture(BytesIO(part), *place)
            else:
                table = shapes.add_table(len(part), len(part[0]), *place).table
                for down, row in enumerate(part):
                    for across, content in enumerate(row):
                        table.cell(down, across).text = str(content)
    deck.save(data := BytesIO())
    return data.getvalue()


def sales_summary(task, v):
    rows = [(f"${v[f'revenue-{n}']:.2f}", row_of(task, f"units-{n}").upper(), v[f"units-{n}"]) for n in (3, 1, 2)]
    header = ("Total revenue ($)", "Product", "Units sold")
    sheet = [["Last week"], [], header, *rows, [], (v["total"], "Grand total", sum(row[2] for row in rows))]
    return {"summary.xlsx": xlsx_file({"Week": sheet})}


def expense_claim(task, v):
    def euro_style(amount):
        return f"{amount:.2f}".replace(".", ",")

    rows = [
        (f"{date.fromisoformat(v[f'date-{n}']):%d/%m/%Y}", row_of(task, f"date-{n}"), euro_style(v[f"amount-{n}"]))
        for n in (2, 3, 1)
    ]
    return {"expenses.csv": csv_file([("date", "shop", "amount"), *rows, ("", "TOTAL", euro_style(v["total"]))], ";")}


def progress_report(task, v):
    pupil = check(task, "private").text[0][0]
    first, second, third = (f"{v[f'mark-{n}']:g} in {label_of(task, f'mark-{n}').lower()}" for n in (1, 2, 3))
    return {
        "report.docx": docx_file(
            f"Dear parents of {pupil},",
            f"It has been a good term. {pupil} scored {first}, {second} and {third}.",
            f"Average: {v['average']:.1f} out of 100",
            f"Best subject: {v['best']}, which is a pleasure to see.",
        )
    }


def practice_track(task, v):
    return {f"{name}.wav": wav_file(melody(v[f"{name}-notes"]) // 4) for name in ("part", "lower")}


def supplier_choice(task, v):
    names = [row_of(task, f"total-{n}") for n in (1, 2, 3)]
    table = [
        ("Supplier", *names),
        ("Total incl. delivery", *(f"USD {v[f'total-{n}']:,.2f}" for n in (1, 2, 3))),
        ("Delivery (days)", *(f"{days:g} days" for days in v["days"])),
    ]
    late = check(task, "choice").choice.rivals[0][0]
    return {"decision.pdf": pdf_file(table, f"Our choice: {v['choice']}. {late} is cheaper, but comes too late.")}


def event_poster(task, v):
    with Image.open(source(task, "artwork.png")) as artwork:
        poster = artwork.point(lambda level: level * 0.7)
    draw, day = ImageDraw.Draw(poster), date.fromisoformat(v["date"])
    draw.text((360, 230), v["name"].upper(), "gold", font(60, "DejaVuSerif-Bold"), "mm")
    draw.rectangle((60, 330, 660, 680), "ivory")
    details = f"{day:%b} {day.day}\n{v['time']}\nat the {v['venue']}\nEntry: {v['price']} dollars"
    draw.multiline_text((90, 370), details, "black", font(38), spacing=30)
    return {"poster.png": encoded(poster, "PNG")}


def menu_page(task, v):
    prices = {label_of(task, f"price-{n}"): v[f"price-{n}"] for n in (1, 2, 3, 4)}
    page = "<nav><a href='#'>Desserts</a></nav>"
    for course, dishes in zip(("STARTERS", "MAINS", "DESSERTS"), check(task, "order").order, strict=True):
        cards = (f"<div><span>{dish.title()}</span><span>€{prices[dish]:g}</span></div>" for dish in dishes)
        page += f"<section><h3>{course}</h3>{''.join(cards)}</section>"
    return {"menu.html": f"<!doctype html><meta charset=utf-8><body>{page}".encode()}


def campaign_slides(task, v):
    rows = [(row_of(task, f"cost-{n}"), v[f"cost-{n}"], f"{v['spend'][n - 1]:,.2f}") for n in (2, 1, 3)]
    table = [("Channel", "Cost per sign-up ($)", "Spend ($)"), *rows]
    slides = ["Ad review"], ["Numbers", table], ["Best channel", f"{v['best']} won us signups most cheaply."]
    return {"results.pptx": pptx_file(*slides)}


def welcome_sheet(task, v):
    return {
        "welcome.docx": docx_file(
            f"Stuck? Ring the IT help desk on ext. {v['helpdesk']:g}.",
            f"You get {v['annual-leave']:g} days of annual leave.",
            f"Your probationary period is {v['probation']:g} weeks.",
            f"Meals on trips are covered up to USD {v['meal-allowance']:.2f} per day.",
            f"You can spend ${v['training-budget']:g} a year on training.",
        )
    }
