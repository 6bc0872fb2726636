"""For each template of the workflows suite, a right deliverable that is laid out unlike the reference solution's.

A function takes the task and `v`, each leaf's expected value by its id, and gives the files.
"""

import json
from datetime import date, datetime
from io import BytesIO
from itertools import groupby, product

from docx import Document
from PIL import Image, ImageDraw
from pptx import Presentation

from tasks.suites.workflows.documents import csv_file, pdf_file, xlsx_file
from tasks.suites.workflows.instance import html_table
from tasks.suites.workflows.pictures import encoded, font
from tasks.suites.workflows.recordings import melody, mp4_file, wav_file


def check(task, leaf):
    return next(each.check for each in task.leaves() if each.id == leaf)


def row_of(task, leaf):
    return check(task, leaf).cells[0].row[0][0]


def label_of(task, leaf):
    return check(task, leaf).number.label[0][0]


def source(task, name):
    return next(file.source for file in task.files if file.path == name)


def word_file(*parts):
    """Paragraphs, tables and the bytes of pictures."""
    document = Document()
    for part in parts:
        if isinstance(part, str):
            document.add_paragraph(part)
        elif isinstance(part, bytes):
            document.add_picture(BytesIO(part))
        else:
            fill(document.add_table(len(part), len(part[0])), part)
    document.save(data := BytesIO())
    return data.getvalue()


def fill(table, rows):
    for down, row in enumerate(rows):
        for across, content in enumerate(row):
            table.cell(down, across).text = str(content)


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
                fill(shapes.add_table(len(part), len(part[0]), *place).table, part)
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
        "report.docx": word_file(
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
        "welcome.docx": word_file(
            f"Stuck? Ring the IT help desk on ext. {v['helpdesk']:g}.",
            f"You get {v['annual-leave']:g} days of annual leave.",
            f"Your probationary period is {v['probation']:g} weeks.",
            f"Meals on trips are covered up to USD {v['meal-allowance']:.2f} per day.",
            f"You can spend ${v['training-budget']:g} a year on training.",
        )
    }


def reference_rows(task, sheet=None):
    rows = json.loads(task.chain[-2].arguments["data_str"])
    return (rows[sheet] if sheet else rows)[1:]


def chart():
    return encoded(Image.linear_gradient("L"), "PNG")


def quarter_revenue(task, v):
    regions = ("West", "South", "North", "East")
    total = f"Total revenue: USD {v['total']:,.2f}, after refunds and without tax."
    rows = [
        ("Region", *regions),
        ("Net revenue (USD)", *(f"{v[f'revenue-{r}']:,.2f}".replace(",", " ") for r in regions)),
        ("Orders counted", *(f"{v[f'orders-{r}']:g}" for r in regions)),
    ]
    return {"revenue.docx": word_file(total, f"Top customer: {v['top']} (about $70,000)", rows, chart())}


def final_grades(task, v):
    rows = [(name.title(), value[1], round(value[0], 1)) for name, value in v.items() if name != "average"]
    working = [("Student", *(f"HW{n} score" for n in range(1, 7))), *((row[0], *range(70, 76)) for row in rows)]
    grades = [[f"Class average: {v['average']:.2f}"], [], ("Student", "Letter grade", "Course score (%)"), *rows[::-1]]
    return {"grades.xlsx": xlsx_file({"Working": working, "Grades": grades})}


def shift_rota(task, v):
    sheet = [("Day", "Shift", "Name")]
    for day, duties in groupby(v.get("duties") or reference_rows(task, "Rota"), lambda duty: duty[0]):
        for shift, crew in groupby(duties, lambda duty: duty[1]):
            names = " & ".join(name for *_, name in crew)
            sheet.append((day[:3], "Early (8-14)", names) if shift == "Early" else ("", "late", names))
        sheet.append(())
    hours = [("Staff", "Hours", "Buddy"), ("Aiko", 20, "Boris")]
    return {"rota.xlsx": xlsx_file({"Week": [*sheet, *hours, (), (f"Wage bill: ${v['bill']:,.2f}",)]})}


def rail_trip(task, v):
    def clock(time):
        return f"{datetime.strptime(time, '%H:%M'):%I:%M %p}".lstrip("0")

    rows = [("Day", "Fare", "Train", "Departure", "Arrival")]
    for leaf in [f"{way}-{n}" for way in ("out", "back") for n in (1, 2, 3)]:
        departs, arrives, fare = v[leaf]
        rows.append((leaf[:-2], fare, row_of(task, leaf), f"{clock(departs)}, platform side", clock(arrives)))
    return {"trip.html": f"<body><h1>Total fare: {v['total']:g} dollars</h1>{html_table(rows)}".encode()}


def sale_teaser(task, v):
    picture = Image.new("RGB", (640, 480), tuple(v.get("backdrop") or check(task, "scene").arguments["backdrop"]))
    ImageDraw.Draw(picture).multiline_text((30, 30), f"Use {v['code']}\nOnly {v['price']}!", "yellow", font(40))
    frames = [picture] * (2 * len(v["music"]))
    return {"teaser.mp4": mp4_file(frames, picture.size, 4, melody(v["music"]))}


def ab_readout(task, v):
    rows = [("Device", "Page", "Conversion rate", "Buyers", "Unique visitors")]
    for device, page in product(("mobile", "desktop"), ("express", "classic")):
        buyers, rate = v[f"buyers-{page}-{device}"]
        rows.append((device, page, f"{rate:.2f} %", f"{buyers:g}", f"{v[f'visitors-{page}-{device}']:,.0f}"))
    other = check(task, "winner").choice.rivals[0][0]
    verdict = f"Adjusted lift: {v['lift']:+.2f} pp".replace("-", "−"), f"Page to keep: {v['winner']}"
    slides = [f"The dashboard's winner was {other}", chart()], ["Counts", rows], ["Verdict", *verdict]
    return {"readout.pptx": pptx_file(*slides)}


def win_back(task, v):
    rows = [(f"${amount:.2f}", address.upper()) for address, amount in v.get("rows") or reference_rows(task)]
    return {"mailing.csv": csv_file([("voucher ($)", "e-mail"), *rows[::-1]], ";")}


def contract_renewals(task, v):
    rows = [("Supplier", "Annual fee", "Notice deadline", "Next renewal date")]
    for name in [leaf[4:] for leaf in v if leaf.startswith("fee-")]:
        renews, deadline = map(date.fromisoformat, v[f"dates-{name}"])
        remark = " (do not miss it)"
        rows.append((name.title(), f"{v[f'fee-{name}']:,.0f}", f"{deadline:%b %d, %Y}{remark}", f"{renews:%d/%m/%Y}"))
    return {"renewals.pdf": pdf_file(rows, f"Act first: write to {v['first']} this week.")}


def recall_trace(task, v):
    batches = (f"Batch {batch}" for (batch,) in check(task, "affected").text)
    held = sorted((round(cases), name.title()) for name, cases in v.items() if name != "total")
    return {"recall.docx": word_file([("Cases held", "Customer"), *held, (v["total"], "Total cases:")], *batches)}
