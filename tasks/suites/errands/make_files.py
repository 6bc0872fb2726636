"""Make the errands suite's pictures, workbooks and PDFs again: `python -m tasks.suites.errands.make_files [FOLDER]`.

A run records the hash of each file, and another version of a library may draw other bytes. So use another folder,
unless the suite is meant to change.
"""

import re
import sys
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

from tasks.suites.starter.make_files import draw_receipt, draw_sign
from tasks.suites.workflows.documents import pdf_file, xlsx_file
from tasks.suites.workflows.pictures import font, scan

GREEN, BLUE, RED, SLATE = "#14532d", "#1e3a8a", "#7f1d1d", "#1f2937"


def table(text: str) -> list[list[str | float]]:
    """Rows are parted by `;` and cells by `,`. A number becomes one, as it would in a spreadsheet."""

    def cell(typed: str) -> str | float:
        return int(typed) if typed.isdigit() else float(typed) if re.fullmatch(r"\d+\.\d+", typed) else typed

    return [[cell(typed.strip()) for typed in row.split(",")] for row in text.split(";")]


def draw_bars(path: Path, title: str, bars: dict[str, int]) -> None:
    image = Image.new("RGB", (640, 110 + 56 * len(bars)), "white")
    draw = ImageDraw.Draw(image)
    draw.text((320, 45), title, "black", font(28, "DejaVuSans-Bold"), "mm")
    for row, (name, value) in enumerate(bars.items()):
        middle, end = 115 + 56 * row, 170 + 370 * value // max(bars.values())
        draw.text((155, middle), name, "black", font(26), "rm")
        draw.rectangle((170, middle - 17, end, middle + 17), "#d97706")
        draw.text((end + 15, middle), str(value), "black", font(26), "lm")
    image.save(path)


def make_pictures(folder: Path) -> None:
    def sign(name: str, colour: str, title: str, lines: str) -> None:
        draw_sign(folder / name, colour, title, lines.split("; "))

    def till(name: str, title: str, rows: dict[str, str], footer: str) -> None:
        draw_receipt(folder / name, title, list(rows.items()), footer)

    def slip(name: str, title: str, lines: str) -> None:
        (folder / name).write_bytes(scan(Random(name), title, lines.split("; "), width=560))

    sign(
        "wifi.png",
        GREEN,
        "GUEST WI-FI",
        "Lobby password: lantern; Garden password: walrus; Rooftop password: marzipan; "
        "Library password: compass; Ask at the desk for help",
    )
    sign(
        "coaches.png",
        SLATE,
        "COACH DEPARTURES",
        "09:52 to Kelso; 10:21 to Kelso; 10:36 to Alnwick; 11:04 to Hexham; 11:17 to Kelso; 11:33 to Alnwick; "
        "11:48 to Kelso",
    )
    sign(
        "taxi.png",
        SLATE,
        "TAXI FARES",
        "Starting fee $3.75; Each kilometre $2.25; Each suitcase $1.50; From 22:00 to 06:00 add $4.50",
    )
    sign("tin.png", RED, "MATT EMULSION", "Batch 4127; Shade 4172; Dries in 3 hours")
    sign(
        "desks.png",
        BLUE,
        "CHECK-IN",
        "Flight NX 481: desk 219; Flight NX 418: desk 236; Flight TB 418: desk 254; Flight NX 814: desk 207; "
        "Flight TB 152: desk 243",
    )
    sign("ticket.png", RED, "GRAND RAFFLE", "Ticket 0736; Price $2; Keep this half")
    sign("rates.png", BLUE, "ONE DOLLAR BUYS", "84 Indian rupees; 148 Japanese yen; 1375 Korean won; 36 Thai baht")
    sign("dashboard.png", SLATE, "TRIP COMPUTER", "Since last fill-up: 693 km; Odometer: 58214 km; Outside: 19 C")
    sign(
        "coupon.png",
        GREEN,
        "SPRING COUPON",
        "25% off all garden items; Other items at full price; One use per customer",
    )
    sign("badge.png", BLUE, "STAFF PASS", "Team: Acoustics; Pass number 2851; Return to reception if found")
    sign(
        "zoo.png", GREEN, "ZOO ADMISSION", "Adult $16.00; Child $12.50; Child in a school party $9.50; Guide book $4.00"
    )
    sign("tag.png", RED, "IF FOUND", "Key 583; Cut in 2019; Do not copy")
    sign(
        "box.png",
        SLATE,
        "FLOOR TILES",
        "Range: Basalt; Finish: matt; One box covers 1.5 square metres; Box weight 28 kg",
    )

    till(
        "menu.png",
        "Lunch Menu",
        {"Falafel [V]": "12.25", "Goulash": "8.50", "Gnocchi [V]": "10.75", "Chowder": "7.90", "Risotto [V]": "11.40"},
        "[V] means vegetarian",
    )
    till(
        "dinner.png",
        "Trattoria Sole",
        {"Pizzas": "38.50", "Pasta": "29.25", "Drinks": "21.75", "Desserts": "17.00"},
        "Tax and service included",
    )
    till(
        "pump.png",
        "Ridgeway Fuel",
        {"Pump": "6", "Litres": "44.00", "Per litre": "$1.75", "Paid": "$77.00"},
        "Drive safely",
    )
    till(
        "supplies.png",
        "Bakers Wholesale",
        {"Flour": "42.50", "Butter": "76.25", "TOTAL": "$118.75", "Cash": "120.00", "Change": "1.25"},
        "Thank you",
    )

    slip(
        "boiler.jpg",
        "GAS BOILER",
        "Model number 2460; Approval number 4731562; Serial number 7730418; Output 24 kW; Made in 2021",
    )
    slip(
        "meter.jpg",
        "METER CARD",
        "Meter 30562, readings in kWh; 1 January: 47385; 1 April: 48917; 1 July: 50263; 1 October: 51104",
    )
    slip(
        "cereal.jpg",
        "BRAN FLAKES",
        "Net weight 675 g; Each 100 g contains:; Energy 356 kcal; Fibre 15 g; Sodium 184 mg; Potassium 530 mg",
    )
    slip("label.jpg", "PARCEL LABEL", "From: Ireland; To: Portugal; Weight: 13 kg; Contents: books")
    slip("van.jpg", "VAN WEIGHT PLATE", "Empty weight 2015 kg; Maximum payload 1285 kg; Maximum trailer 750 kg")
    slip("kiln.jpg", "HOBBY KILN", "Supply 230 V; Power 2.5 kW; Chamber 18 litres; Keep clear of walls")
    slip("car.jpg", "VEHICLE RECORD", "Body: hatchback; Engine size: 1598 cc; Weight: 1240 kg; First registered: 2020")

    draw_bars(
        folder / "honey.png",
        "Honey from each hive, in kg",
        {"Bramble": 27, "Foxglove": 44, "Teasel": 19, "Juniper": 38, "Campion": 33},
    )


def make_tables(folder: Path) -> None:
    def xlsx(name: str, **sheets: str) -> None:
        (folder / name).write_bytes(xlsx_file({title: table(rows) for title, rows in sheets.items()}))

    xlsx(
        "courses.xlsx",
        Autumn="course,room; Pottery,142; Spanish,217; Drawing,308; Chess,126",
        Spring="course,room; Spanish,142; Pottery,263; Chess,308; Drawing,175",
    )
    xlsx(
        "tyres.xlsx",
        Pressures="body,load,front_kPa,rear_kPa; Saloon,light,220,205; Saloon,full,240,265; "
        "Estate,light,225,215; Estate,full,245,295; Van,light,260,275; Van,full,280,330",
    )
    xlsx(
        "invoices.xlsx",
        Invoices="invoice,customer,status; 20514,Oakline,paid; 20539,Brightway,unpaid; "
        "20562,Oakline,paid; 20587,Oakline,unpaid; 20603,Fernco,paid; 20628,Oakline,cancelled; 20645,Fernco,unpaid",
    )
    xlsx(
        "rooms.xlsx",
        Rooms="room,length_m,width_m,floor; Lounge,5.5,4.5,carpet; Kitchen,4,3,tile; "
        "Bedroom,4.5,3.5,carpet; Bathroom,2.5,2,tile; Study,3.5,2.5,carpet",
    )
    xlsx(
        "visitors.xlsx",
        Visitors="year,museum,castle; 2021,12650,20400; 2022,16900,23750; 2023,18400,27100; "
        "2024,25300,29800; 2025,26150,31200",
    )
    xlsx(
        "order.xlsx",
        Order="spice,jars; Allspice,4; Cardamom,6; Cloves,4; Cumin,12; Fenugreek,6; Ginger,8; Nutmeg,6; Paprika,10",
    )
    xlsx(
        "groups.xlsx",
        Groups="group,lowest_mark,highest_mark; Wren,0,39; Plover,40,52; Curlew,53,64; "
        "Kestrel,65,73; Osprey,74,86; Merlin,87,100",
    )
    xlsx(
        "postage.xlsx",
        Postage="destination,base_dollars,plus_dollars_per_kg; France,9.5,2.5; Ireland,6,1.25; "
        "Poland,12.25,3.5; Portugal,11.5,3.25; Sweden,14,3.75",
    )
    xlsx(
        "teams.xlsx",
        Teams="team,building; Optics,Faraday; Robotics,Hopper; Acoustics,Lovelace; Materials,Kelvin; Software,Darwin",
    )
    xlsx("marks.xlsx", Marks="assessment,mark_out_of_100; Practice quiz,91; Essay,67; Exam,73; Project,82")
    xlsx(
        "stocktake.xlsx",
        Stock="product,in_yard_on_1_June; Paving slab,512; Red brick,1840; Roof tile,2275; Grey brick,1390",
    )
    xlsx(
        "journeys.xlsx",
        Journeys="to,purpose,km; Depot,business,142; Seaside,private,96; Trade fair,business,216; "
        "Client,business,87; Gym,private,18",
    )
    xlsx(
        "buildings.xlsx",
        Buildings="building,managed_by; Alder Court,Keystone; Chapel Mews,Northgate; "
        "Mill Wharf,Harbourside; Quay View,Keystone; Rowan House,Citywide; Tanners Yard,Northgate",
    )
    xlsx(
        "tile_prices.xlsx",
        Prices="range,finish,dollars_per_box; Basalt,gloss,31.5; Basalt,matt,27.5; "
        "Marble,gloss,44; Marble,matt,39.25; Terracotta,matt,22.75",
    )


def make_documents(folder: Path) -> None:
    def pdf(name: str, title: str, *blocks: str | list[list[str | float]]) -> None:
        (folder / name).write_bytes(pdf_file(f"# {title}", *blocks))

    pdf(
        "policy.pdf",
        "Home insurance summary",
        "The excess is the part of each claim that you pay yourself. It is $180 for theft, $365 for damage by water "
        "that escapes from plumbing, and $725 for damage by a river flood.",
        "For subsidence it is $1,250. Any other claim has an excess of $120.",
        "Tell us of a loss within 30 days.",
    )
    pdf(
        "minutes.pdf",
        "Camera club: minutes of the April meeting",
        "The secretary proposed Padstow for the summer outing, but no coach is free that day. The treasurer suggested "
        "Lynmouth, which lost by two votes.",
        "The members then agreed on Clovelly, and kept Dunster for the autumn outing.",
        "Subscriptions stay as they are. The next meeting is in Barnstaple.",
    )
    pdf(
        "washer.pdf",
        "Washing machine: faults and spares",
        table("Display,Faulty part; E17,Door lock; E21,Heater; E27,Drain pump; E72,Inlet valve"),
        "Quote the part number when you order a spare.",
        table("Part,Part number; Heater,58102; Drain pump,58316; Inlet valve,58447; Door lock,58973"),
    )
    pdf(
        "recipe.pdf",
        "Apple crumble",
        "Serves 8. Bake for 40 minutes at 190 degrees.",
        table("Ingredient,Grams; Apples,900; Flour,340; Butter,210; Sugar,165"),
        "Rub the butter into the flour, stir in the sugar, and spread it over the sliced apples.",
    )
    pdf(
        "sofa.pdf",
        "Ways to pay for your sofa",
        "Pay in full today: $1,349.",
        "Or spread the cost: a deposit of $175, followed by 24 monthly payments of $57.",
        "Delivery is free either way, and the frame is guaranteed for 10 years.",
    )
    pdf(
        "holiday.pdf",
        "Cottage booking",
        "You have paid $2,860 in full.",
        "If you cancel, we refund the share below, less a handling fee of $38.",
        table("Days before arrival,Share refunded; 60 or more,75%; 30 to 59,50%; 14 to 29,25%; under 14,none"),
    )
    pdf(
        "itinerary.pdf",
        "Your trip to Oslo",
        "Outward: Friday 6 June, flight NX 481 from Bristol to Oslo, seat 14C.",
        "Return: Tuesday 10 June, flight NX 418 from Oslo to Bristol, seat 22A.",
        "Your fare includes one bag of up to 20 kg.",
    )
    pdf(
        "raffle.pdf",
        "Results of the grand raffle",
        table(
            "Ticket,Prize; No. 0367,Hamper; No. 0376,Bicycle; No. 0673,Teapot; No. 0736,Hammock; "
            "No. 0763,Telescope; No. 0837,Umbrella"
        ),
        "Collect your prize from the village hall by the end of the month.",
    )
    pdf(
        "placement.pdf",
        "Language school: placement test",
        "You scored 81 in reading, 58 in listening and 68 in speaking.",
        "Conversation classes are grouped by the speaking mark alone. Lessons begin on the first Monday of the month.",
    )
    pdf(
        "ryokan.pdf",
        "Maple Inn: your bill",
        table("Item,Yen; Room for two nights,43600; Dinner,9804; Laundry,1800; Total,55204"),
        "All taxes are included. We hope that you enjoyed your stay.",
    )
    pdf(
        "contract.pdf",
        "Terms of employment",
        "The first 38 hours that you work in a week are paid at $22 an hour.",
        "Each further hour in that week is paid at $33.",
        "You have 25 days of paid leave a year.",
    )
    pdf(
        "quote_apex.pdf",
        "Apex Roofing: quotation",
        table("Item,Dollars; Materials,2340; Labour,1475; Waste removal,260"),
        "Scaffolding and tax are included. This quotation holds for 60 days.",
    )
    pdf(
        "quote_summit.pdf",
        "Summit Roofs: our offer",
        "We will repair your roof for $3,190, which covers materials, labour, waste removal and tax.",
        "The job also needs scaffolding, for which we add $648. We can start in 3 weeks.",
    )
    pdf(
        "doors.pdf",
        "Door codes",
        "The codes change on 1 May. Until then, use the old ones.",
        table(
            "Building,Old code,New code; Darwin,1748,8352; Faraday,2906,4417; Hopper,7135,9260; "
            "Lovelace,3581,6093; Kelvin,5824,1679"
        ),
    )
    pdf(
        "syllabus.pdf",
        "Modern History: how you are assessed",
        "The exam makes up 50% of the final mark. The essay and the project make up 25% each.",
        "The practice quiz does not count. Final marks are not rounded, and the pass mark is 40.",
    )
    pdf(
        "tariff.pdf",
        "Your electricity tariff",
        "By day, from 07:00 to 23:00, each kWh costs $0.41.",
        "At night, each kWh costs $0.25.",
        "These prices include tax, and there is no standing charge.",
    )
    pdf(
        "coach_hire.pdf",
        "Coach hire for your zoo visit",
        "A double-decker with 96 seats costs $385 for the day, driver included.",
        "Parking at the zoo is a further $24. The driver stays with the coach and needs no ticket.",
    )
    pdf(
        "travel_rules.pdf",
        "Claiming for the use of your own car",
        "We pay for business journeys only, at a rate that depends on the engine.",
        table("Engine size,Rate per km; up to 1400 cc,$0.35; 1401 to 2000 cc,$0.50; over 2000 cc,$0.65"),
    )
    pdf(
        "market.pdf",
        "Town market: fees for traders",
        "A stall costs $40 on a Wednesday, $65 on a Saturday and $55 on a Sunday.",
        "The fee covers a table and a canopy. Please clear your stall by 16:00.",
    )
    pdf(
        "agents.pdf",
        "Managing agents",
        table(
            "Agent,Repairs,Lost property; Citywide,555-0118,555-0171; Harbourside,555-0124,555-0139; "
            "Northgate,555-0156,555-0163; Keystone,555-0185,555-0192"
        ),
        "Lines are open on weekdays.",
    )
    pdf(
        "survey.pdf",
        "Survey of your floors",
        "We measured each floor, and added an allowance for cuts and breakages.",
        "With that allowance, buy tiles for 31 square metres in the kitchen, 12 in the hall and 8 in the bathroom.",
    )


def make_files(folder: Path) -> None:
    make_pictures(folder)
    make_tables(folder)
    make_documents(folder)


if __name__ == "__main__":
    make_files(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
