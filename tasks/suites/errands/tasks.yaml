# 48 short, independent tasks in the manner of GTA-Atomic. They and their files are model-written.
# `scenario` is the number of tool calls in the reference chain, and the grades are interleaved,
# so that `--limit` takes some of each. A step's `text` is what its tool gave.
# A number is listed in each usual spelling for the official rule, which matches text and not values.

- id: wifi
  scenario: 1 call
  prompt: I am sitting in the hotel's garden. What password gets me online?
  files: [wifi.png]
  tools: [OCR, ReadPDF]
  answer: walrus
  chain:
    - tool: OCR
      arguments: {image: wifi.png}
      text: |-
        (187, 45, 533, 101) GUEST WI-FI
        (145, 133, 575, 185) Lobby password: lantern
        (140, 200, 582, 246) Garden password: walrus
        (112, 264, 607, 311) Rooftop password: marzipan
        (122, 326, 598, 376) Library password: compass
        (152, 392, 565, 437) Ask at the desk for help
    - text: The password for the garden is walrus.

- id: taxi
  scenario: 2 calls
  prompt: What is the fare for a ride of 19 km at noon, with no luggage?
  files: [taxi.png]
  tools: [OCR, Calculator]
  answer: {whitelist: [["46.5", "46.50"]]}
  chain:
    - tool: OCR
      arguments: {image: taxi.png}
      text: |-
        (203, 49, 515, 99) TAXI FARES
        (201, 139, 516, 181) Starting fee $3.75
        (176, 204, 542, 242) Each kilometre $2.25
        (186, 269, 533, 306) Each suitcase $1.50
        (92, 331, 626, 370) From 22:00 to 06:00 add $4.50
    - tool: Calculator
      arguments: {expression: "3.75 + 19 * 2.25"}
      text: "46.5"
    - text: The fare is $46.50.

- id: inn
  scenario: 3 calls
  prompt: What does my stay at the inn come to in dollars?
  files: [rates.png, ryokan.pdf]
  tools: [OCR, ReadPDF, Calculator]
  answer: "373"
  chain:
    - tool: ReadPDF
      arguments: {file: ryokan.pdf}
      text: |-
        --- Page 1 of 1 ---
        Maple Inn: your bill

        | Item | Yen |
        | --- | --- |
        | Room for two nights | 43600 |
        | Dinner | 9804 |
        | Laundry | 1800 |
        | Total | 55204 |

        All taxes are included. We hope that you enjoyed your stay.
    - tool: OCR
      arguments: {image: rates.png}
      text: |-
        (103, 49, 617, 99) ONE DOLLAR BUYS
        (213, 140, 508, 181) 84 Indian rupees
        (205, 204, 515, 247) 148 Japanese yen
        (210, 269, 512, 306) 1375 Korean won
        (251, 334, 471, 369) 36 Thai baht
    - tool: Calculator
      arguments: {expression: "55204 / 148"}
      text: "373.0"
    - text: Your stay comes to $373.

- id: kiln
  scenario: 4 calls
  prompt: >-
    I run my kiln only at night, always at full power. How many dollars of electricity did it use over these three
    months?
  files: [firings.csv, kiln.jpg, tariff.pdf]
  tools: [OCR, ReadCSV, ReadPDF, Calculator]
  answer: "26.25"
  chain:
    - tool: OCR
      arguments: {image: kiln.jpg}
      text: |-
        (186, 38, 383, 70) HOBBY KILN
        (42, 117, 206, 146) Supply 230 V
        (41, 160, 211, 189) Power 2.5 kW
        (41, 204, 260, 234) Chamber 18 litres
        (38, 248, 274, 279) Keep clear of walls
    - tool: ReadCSV
      arguments: {csv_file: firings.csv}
      text: |-
        month,hours_switched_on
        January,14
        February,11.5
        March,16.5
    - tool: ReadPDF
      arguments: {file: tariff.pdf}
      text: |-
        --- Page 1 of 1 ---
        Your electricity tariff
        By day, from 07:00 to 23:00, each kWh costs $0.41.
        At night, each kWh costs $0.25.
        These prices include tax, and there is no standing charge.
    - tool: Calculator
      arguments: {expression: "2.5 * (14 + 11.5 + 16.5) * 0.25"}
      text: "26.25"
    - text: It used $26.25 of electricity.

- id: extension
  scenario: 1 call
  prompt: What do I dial to reach Payroll at the North site?
  files: [phones.csv]
  tools: [ReadCSV, ReadXLSX]
  answer: "4382"
  chain:
    - tool: ReadCSV
      arguments: {csv_file: phones.csv}
      text: |-
        department,site,extension
        Payroll,South,4127
        Legal,North,4906
        Purchasing,North,4358
        Payroll,North,4382
        Legal,South,4615
        Payroll,East,4771
        Security,North,4240
        Purchasing,East,4533
    - text: Dial extension 4382.

- id: steps
  scenario: 2 calls
  prompt: How many steps a day did I walk on average this week?
  files: [steps.csv]
  tools: [ReadCSV, Calculator]
  answer: {whitelist: [["9411", "9,411"]]}
  chain:
    - tool: ReadCSV
      arguments: {csv_file: steps.csv}
      text: |-
        day,steps,floors
        Monday,8412,9
        Tuesday,10937,14
        Wednesday,6205,4
        Thursday,12764,21
        Friday,9148,11
        Saturday,7331,6
        Sunday,11080,17
    - tool: Calculator
      arguments: {expression: "(8412 + 10937 + 6205 + 12764 + 9148 + 7331 + 11080) / 7"}
      text: "9411.0"
    - text: You walked 9,411 steps a day on average.

- id: wages
  scenario: 3 calls
  prompt: What have I earned this week, before tax?
  files: [contract.pdf, timesheet.csv]
  tools: [ReadCSV, ReadPDF, Calculator]
  answer: {whitelist: [["1067", "1,067"]]}
  chain:
    - tool: ReadCSV
      arguments: {csv_file: timesheet.csv}
      text: |-
        day,hours_worked
        Monday,8.5
        Tuesday,9
        Wednesday,10.5
        Thursday,7.5
        Friday,9.5
    - tool: ReadPDF
      arguments: {file: contract.pdf}
      text: |-
        --- Page 1 of 1 ---
        Terms of employment
        The first 38 hours that you work in a week are paid at $22 an hour.
        Each further hour in that week is paid at $33.
        You have 25 days of paid leave a year.
    - tool: Calculator
      arguments: {expression: "38 * 22 + (8.5 + 9 + 10.5 + 7.5 + 9.5 - 38) * 33"}
      text: "1067.0"
    - text: You have earned $1,067.

- id: excess
  scenario: 1 call
  prompt: A pipe burst and ruined my kitchen floor. How much of the claim do I pay myself?
  files: [policy.pdf]
  tools: [ReadPDF, Calculator]
  answer: "365"
  chain:
    - tool: ReadPDF
      arguments: {file: policy.pdf}
      text: |-
        --- Page 1 of 1 ---
        Home insurance summary
        The excess is the part of each claim that you pay yourself. It is $180 for theft, $365 for damage by
        water that escapes from plumbing, and $725 for damage by a river flood.
        For subsidence it is $1,250. Any other claim has an excess of $120.
        Tell us of a loss within 30 days.
    - text: You pay an excess of $365.

- id: paint
  scenario: 2 calls
  prompt: I need more of the paint in this tin. What is its colour called?
  files: [shades.csv, tin.png]
  tools: [OCR, ReadCSV]
  answer: Samphire
  chain:
    - tool: OCR
      arguments: {image: tin.png}
      text: |-
        (133, 50, 586, 98) MATT EMULSION
        (260, 142, 457, 177) Batch 4127
        (255, 205, 463, 241) Shade 4172
        (223, 267, 498, 306) Dries in 3 hours
    - tool: ReadCSV
      arguments: {csv_file: shades.csv}
      text: |-
        shade,colour_name
        4117,Oyster
        4127,Pewter
        4171,Damson
        4172,Samphire
        4217,Saffron
        4271,Heather
        4712,Flint
        4721,Apricot
    - text: The colour is called Samphire.

- id: classroom
  scenario: 1 call
  prompt: Which room is Pottery in this spring?
  files: [courses.xlsx]
  tools: [ReadCSV, ReadXLSX]
  answer: "263"
  chain:
    - tool: ReadXLSX
      arguments: {file: courses.xlsx}
      text: |-
        Sheets: Autumn, Spring

        --- Sheet: Autumn ---
        course,room
        Pottery,142
        Spanish,217
        Drawing,308
        Chess,126

        --- Sheet: Spring ---
        course,room
        Spanish,142
        Pottery,263
        Chess,308
        Drawing,175
    - text: In spring, Pottery is in room 263.

- id: crumble
  scenario: 2 calls
  prompt: How many grams of flour do I need to make this for 26 people?
  files: [recipe.pdf]
  tools: [ReadPDF, Calculator]
  answer: {whitelist: [["1105", "1,105"]]}
  chain:
    - tool: ReadPDF
      arguments: {file: recipe.pdf}
      text: |-
        --- Page 1 of 1 ---
        Apple crumble
        Serves 8. Bake for 40 minutes at 190 degrees.

        | Ingredient | Grams |
        | --- | --- |
        | Apples | 900 |
        | Flour | 340 |
        | Butter | 210 |
        | Sugar | 165 |

        Rub the butter into the flour, stir in the sugar, and spread it over the sliced apples.
    - tool: Calculator
      arguments: {expression: "340 / 8 * 26"}
      text: "1105.0"
    - text: You need 1,105 g of flour.

- id: door-code
  scenario: 3 calls
  prompt: It is the middle of May, and this is my pass. What code opens the building where my team works?
  files: [badge.png, doors.pdf, teams.xlsx]
  tools: [OCR, ReadXLSX, ReadPDF]
  answer: "6093"
  chain:
    - tool: OCR
      arguments: {image: badge.png}
      text: |-
        (198, 48, 520, 99) STAFF PASS
        (220, 141, 500, 178) Team: Acoustics
        (198, 204, 518, 242) Pass number 2851
        (120, 268, 598, 309) Return to reception if found
    - tool: ReadXLSX
      arguments: {file: teams.xlsx}
      text: |-
        --- Sheet: Teams ---
        team,building
        Optics,Faraday
        Robotics,Hopper
        Acoustics,Lovelace
        Materials,Kelvin
        Software,Darwin
    - tool: ReadPDF
      arguments: {file: doors.pdf}
      text: |-
        --- Page 1 of 1 ---
        Door codes
        The codes change on 1 May. Until then, use the old ones.

        | Building | Old code | New code |
        | --- | --- | --- |
        | Darwin | 1748 | 8352 |
        | Faraday | 2906 | 4417 |
        | Hopper | 7135 | 9260 |
        | Lovelace | 3581 | 6093 |
        | Kelvin | 5824 | 1679 |
    - text: The code for the Lovelace building is 6093.

- id: lost-key
  scenario: 4 calls
  prompt: I found this key in the street. What number do I ring to hand it back?
  files: [agents.pdf, buildings.xlsx, keys.csv, tag.png]
  tools: [OCR, ReadCSV, ReadXLSX, ReadPDF]
  answer: {whitelist: [["555-0163", "555 0163", "5550163", "555.0163"]]}
  chain:
    - tool: OCR
      arguments: {image: tag.png}
      text: |-
        (225, 48, 493, 99) IF FOUND
        (286, 140, 433, 183) Key 583
        (259, 206, 459, 241) Cut in 2019
        (254, 269, 464, 311) Do not copy
    - tool: ReadCSV
      arguments: {csv_file: keys.csv}
      text: |-
        key,building
        358,Alder Court
        385,Rowan House
        538,Mill Wharf
        583,Tanners Yard
        835,Chapel Mews
        853,Quay View
    - tool: ReadXLSX
      arguments: {file: buildings.xlsx}
      text: |-
        --- Sheet: Buildings ---
        building,managed_by
        Alder Court,Keystone
        Chapel Mews,Northgate
        Mill Wharf,Harbourside
        Quay View,Keystone
        Rowan House,Citywide
        Tanners Yard,Northgate
    - tool: ReadPDF
      arguments: {file: agents.pdf}
      text: |-
        --- Page 1 of 1 ---
        Managing agents

        | Agent | Repairs | Lost property |
        | --- | --- | --- |
        | Citywide | 555-0118 | 555-0171 |
        | Harbourside | 555-0124 | 555-0139 |
        | Northgate | 555-0156 | 555-0163 |
        | Keystone | 555-0185 | 555-0192 |

        Lines are open on weekdays.
    - text: Ring Northgate's lost property line on 555-0163.

- id: stadium
  scenario: 1 call
  prompt: A stadium has 347 rows of 86 seats, and 1219 of the seats are closed for repair. How many can be sold?
  tools: [OCR, Calculator]
  answer: {whitelist: [["28623", "28,623"]]}
  chain:
    - tool: Calculator
      arguments: {expression: "347 * 86 - 1219"}
      text: "28623"
    - text: "28,623 seats can be sold."

- id: carpet
  scenario: 2 calls
  prompt: How many square metres of my flat are carpeted, exactly?
  files: [rooms.xlsx]
  tools: [ReadCSV, ReadXLSX, Calculator]
  answer: "49.25"
  chain:
    - tool: ReadXLSX
      arguments: {file: rooms.xlsx}
      text: |-
        --- Sheet: Rooms ---
        room,length_m,width_m,floor
        Lounge,5.5,4.5,carpet
        Kitchen,4,3,tile
        Bedroom,4.5,3.5,carpet
        Bathroom,2.5,2,tile
        Study,3.5,2.5,carpet
    - tool: Calculator
      arguments: {expression: "5.5 * 4.5 + 4.5 * 3.5 + 3.5 * 2.5"}
      text: "49.25"
    - text: "49.25 square metres are carpeted."

- id: coach
  scenario: 1 call
  prompt: It is half past ten in the morning. When does the next coach to Kelso leave?
  files: [coaches.png]
  tools: [OCR, Calculator]
  answer: {whitelist: [["11:17", "11.17", "11h17"]]}
  chain:
    - tool: OCR
      arguments: {image: coaches.png}
      text: |-
        (78, 50, 639, 97) COACH DEPARTURES
        (236, 141, 482, 177) 09:52 to Kelso
        (236, 205, 482, 241) 10:21 to Kelso
        (216, 269, 506, 305) 10:36 to Alnwick
        (208, 332, 510, 370) 11:04 to Hexham
        (236, 396, 483, 434) 11:17 to Kelso
        (216, 461, 506, 497) 11:33 to Alnwick
        (235, 524, 482, 560) 11:48 to Kelso
    - text: "The next coach to Kelso leaves at 11:17."

- id: check-in
  scenario: 2 calls
  prompt: I am at Oslo airport, about to fly home. Which desk do I go to?
  files: [desks.png, itinerary.pdf]
  tools: [OCR, ReadPDF, Calculator]
  answer: "236"
  chain:
    - tool: ReadPDF
      arguments: {file: itinerary.pdf}
      text: |-
        --- Page 1 of 1 ---
        Your trip to Oslo
        Outward: Friday 6 June, flight NX 481 from Bristol to Oslo, seat 14C.
        Return: Tuesday 10 June, flight NX 418 from Oslo to Bristol, seat 22A.
        Your fare includes one bag of up to 20 kg.
    - tool: OCR
      arguments: {image: desks.png}
      text: |-
        (230, 50, 489, 97) CHECK-IN
        (151, 138, 567, 181) Flight NX 481: desk 219
        (151, 202, 567, 245) Flight NX 418: desk 236
        (154, 266, 565, 308) Flight TB 418: desk 254
        (152, 327, 566, 374) Flight NX 814: desk 207
        (153, 392, 565, 438) Flight TB 152: desk 243
    - text: Go to desk 236 for flight NX 418.

- id: postage
  scenario: 3 calls
  prompt: What will it cost to send this parcel?
  files: [label.jpg, postage.xlsx]
  tools: [OCR, ReadCSV, ReadXLSX, Calculator]
  answer: "53.75"
  chain:
    - tool: OCR
      arguments: {image: label.jpg}
      text: |-
        (163, 37, 400, 70) PARCEL LABEL
        (40, 119, 207, 148) From: Ireland
        (40, 164, 192, 195) To: Portugal
        (41, 209, 214, 239) Weight: 13 kg
        (42, 252, 241, 280) Contents: books
    - tool: ReadXLSX
      arguments: {file: postage.xlsx}
      text: |-
        --- Sheet: Postage ---
        destination,base_dollars,plus_dollars_per_kg
        France,9.5,2.5
        Ireland,6,1.25
        Poland,12.25,3.5
        Portugal,11.5,3.25
        Sweden,14,3.75
    - tool: Calculator
      arguments: {expression: "11.5 + 13 * 3.25"}
      text: "53.75"
    - text: It will cost $53.75.

- id: dog-walk
  scenario: 1 call
  prompt: Which is the longest of these walks that I can take my dog on?
  files: [walks.csv]
  tools: [ReadCSV, Calculator]
  answer: Whinfell
  chain:
    - tool: ReadCSV
      arguments: {csv_file: walks.csv}
      text: |-
        walk,length_km,dogs_allowed
        Ravensgill,11.2,yes
        Oxclose,19.6,no
        Whinfell,16.4,yes
        Larkmoor,7.8,yes
        Stonebeck,17.9,no
        Harthope,14.7,yes
        Cragside,9.3,no
        Millrace,5.1,yes
    - text: Whinfell is the longest walk that allows dogs, at 16.4 km.

- id: meter
  scenario: 2 calls
  prompt: How many kWh did we use between 1 April and 1 July?
  files: [meter.jpg]
  tools: [OCR, Calculator]
  answer: {whitelist: [["1346", "1,346"]]}
  chain:
    - tool: OCR
      arguments: {image: meter.jpg}
      text: |-
        (179, 38, 389, 68) METER CARD
        (40, 114, 411, 149) Meter 30562, readings in kWh
        (41, 160, 250, 190) 1 January: 47385
        (41, 204, 213, 233) 1 April: 48917
        (40, 247, 202, 279) 1 July: 50263
        (39, 292, 254, 320) 1 October: 51104
    - tool: Calculator
      arguments: {expression: "50263 - 48917"}
      text: "1346"
    - text: You used 1,346 kWh.

- id: school-trip
  scenario: 4 calls
  prompt: >-
    Our school is taking these classes and their adults to the zoo. What will tickets and transport cost
    altogether, parking included?
  files: [classes.csv, coach_hire.pdf, zoo.png]
  tools: [OCR, ReadCSV, ReadPDF, Calculator]
  answer: {whitelist: [["1348", "1,348"]]}
  chain:
    - tool: ReadCSV
      arguments: {csv_file: classes.csv}
      text: |-
        class,children,adults
        Otters,27,3
        Badgers,24,3
        Herons,31,4
    - tool: OCR
      arguments: {image: zoo.png}
      text: |-
        (135, 48, 582, 99) ZOO ADMISSION
        (248, 141, 471, 177) Adult $16.00
        (250, 205, 469, 242) Child $12.50
        (113, 267, 606, 309) Child in a school party $9.50
        (207, 333, 512, 370) Guide book $4.00
    - tool: ReadPDF
      arguments: {file: coach_hire.pdf}
      text: |-
        --- Page 1 of 1 ---
        Coach hire for your zoo visit
        A double-decker with 96 seats costs $385 for the day, driver included.
        Parking at the zoo is a further $24. The driver stays with the coach and needs no ticket.
    - tool: Calculator
      arguments: {expression: "(27 + 24 + 31) * 9.50 + (3 + 3 + 4) * 16 + 385 + 24"}
      text: "1348.0"
    - text: The trip will cost $1,348.

- id: roofers
  scenario: 3 calls
  prompt: All in, how many dollars do I save by taking the cheaper roofer?
  files: [quote_apex.pdf, quote_summit.pdf]
  tools: [ReadPDF, Calculator]
  answer: "237"
  chain:
    - tool: ReadPDF
      arguments: {file: quote_apex.pdf}
      text: |-
        --- Page 1 of 1 ---
        Apex Roofing: quotation

        | Item | Dollars |
        | --- | --- |
        | Materials | 2340 |
        | Labour | 1475 |
        | Waste removal | 260 |

        Scaffolding and tax are included. This quotation holds for 60 days.
    - tool: ReadPDF
      arguments: {file: quote_summit.pdf}
      text: |-
        --- Page 1 of 1 ---
        Summit Roofs: our offer
        We will repair your roof for $3,190, which covers materials, labour, waste removal and tax.
        The job also needs scaffolding, for which we add $648. We can start in 3 weeks.
    - tool: Calculator
      arguments: {expression: "(2340 + 1475 + 260) - (3190 + 648)"}
      text: "237"
    - text: You save $237 with Summit Roofs.

- id: outing
  scenario: 1 call
  prompt: Where is the club going for its summer outing?
  files: [minutes.pdf]
  tools: [OCR, ReadPDF]
  answer: Clovelly
  chain:
    - tool: ReadPDF
      arguments: {file: minutes.pdf}
      text: |-
        --- Page 1 of 1 ---
        Camera club: minutes of the April meeting
        The secretary proposed Padstow for the summer outing, but no coach is free that day. The
        treasurer suggested Lynmouth, which lost by two votes.
        The members then agreed on Clovelly, and kept Dunster for the autumn outing.
        Subscriptions stay as they are. The next meeting is in Barnstaple.
    - text: The club is going to Clovelly.

- id: sofa
  scenario: 2 calls
  prompt: How much extra does the sofa cost me if I spread the payments?
  files: [sofa.pdf]
  tools: [OCR, ReadPDF, Calculator]
  answer: "194"
  chain:
    - tool: ReadPDF
      arguments: {file: sofa.pdf}
      text: |-
        --- Page 1 of 1 ---
        Ways to pay for your sofa
        Pay in full today: $1,349.
        Or spread the cost: a deposit of $175, followed by 24 monthly payments of $57.
        Delivery is free either way, and the frame is guaranteed for 10 years.
    - tool: Calculator
      arguments: {expression: "175 + 24 * 57 - 1349"}
      text: "194"
    - text: It costs $194 extra.

- id: tyres
  scenario: 1 call
  prompt: My estate car is fully loaded. How many kPa should the back tyres have?
  files: [tyres.xlsx]
  tools: [ReadCSV, ReadXLSX, Calculator]
  answer: "295"
  chain:
    - tool: ReadXLSX
      arguments: {file: tyres.xlsx}
      text: |-
        --- Sheet: Pressures ---
        body,load,front_kPa,rear_kPa
        Saloon,light,220,205
        Saloon,full,240,265
        Estate,light,225,215
        Estate,full,245,295
        Van,light,260,275
        Van,full,280,330
    - text: The back tyres should have 295 kPa.

- id: spices
  scenario: 2 calls
  prompt: One spice that we ordered never came. Which one?
  files: [delivered.csv, order.xlsx]
  tools: [ReadCSV, ReadXLSX]
  answer: Fenugreek
  chain:
    - tool: ReadCSV
      arguments: {csv_file: delivered.csv}
      text: |-
        spice,jars
        Nutmeg,6
        Cumin,12
        Allspice,4
        Paprika,10
        Cloves,4
        Ginger,8
        Cardamom,6
    - tool: ReadXLSX
      arguments: {file: order.xlsx}
      text: |-
        --- Sheet: Order ---
        spice,jars
        Allspice,4
        Cardamom,6
        Cloves,4
        Cumin,12
        Fenugreek,6
        Ginger,8
        Nutmeg,6
        Paprika,10
    - text: The fenugreek never came.

- id: bricks
  scenario: 3 calls
  prompt: >-
    These are the stock count of 1 June and all that has come and gone since. How many red bricks should be in the
    yard now?
  files: [movements.csv, stocktake.xlsx]
  tools: [ReadCSV, ReadXLSX, Calculator]
  answer: {whitelist: [["1647", "1,647"]]}
  chain:
    - tool: ReadXLSX
      arguments: {file: stocktake.xlsx}
      text: |-
        --- Sheet: Stock ---
        product,in_yard_on_1_June
        Paving slab,512
        Red brick,1840
        Roof tile,2275
        Grey brick,1390
    - tool: ReadCSV
      arguments: {csv_file: movements.csv}
      text: |-
        product,movement,quantity
        Red brick,sold,415
        Paving slab,sold,126
        Red brick,received,960
        Roof tile,received,700
        Red brick,sold,738
        Roof tile,sold,352
    - tool: Calculator
      arguments: {expression: "1840 - 415 + 960 - 738"}
      text: "1647"
    - text: There should be 1,647 red bricks.

- id: mileage
  scenario: 4 calls
  prompt: How much can I claim from my employer for these journeys in my car?
  files: [car.jpg, journeys.xlsx, travel_rules.pdf]
  tools: [OCR, ReadXLSX, ReadPDF, Calculator]
  answer: {whitelist: [["222.5", "222.50"]]}
  chain:
    - tool: ReadXLSX
      arguments: {file: journeys.xlsx}
      text: |-
        --- Sheet: Journeys ---
        to,purpose,km
        Depot,business,142
        Seaside,private,96
        Trade fair,business,216
        Client,business,87
        Gym,private,18
    - tool: OCR
      arguments: {image: car.jpg}
      text: |-
        (144, 37, 423, 69) VEHICLE RECORD
        (42, 116, 246, 146) Body: hatchback
        (41, 159, 294, 191) Engine size: 1598 cc
        (39, 202, 243, 238) Weight: 1240 kg
        (39, 248, 304, 279) First registered: 2020
    - tool: ReadPDF
      arguments: {file: travel_rules.pdf}
      text: |-
        --- Page 1 of 1 ---
        Claiming for the use of your own car
        We pay for business journeys only, at a rate that depends on the engine.

        | Engine size | Rate per km |
        | --- | --- |
        | up to 1400 cc | $0.35 |
        | 1401 to 2000 cc | $0.50 |
        | over 2000 cc | $0.65 |
    - tool: Calculator
      arguments: {expression: "(142 + 216 + 87) * 0.50"}
      text: "222.5"
    - text: You can claim $222.50.

- id: boiler
  scenario: 1 call
  prompt: The repair firm wants my boiler's serial number. What is it?
  files: [boiler.jpg]
  tools: [OCR, ReadPDF]
  answer: "7730418"
  chain:
    - tool: OCR
      arguments: {image: boiler.jpg}
      text: |-
        (187, 37, 378, 67) GAS BOILER
        (40, 115, 287, 145) Model number 2460
        (40, 161, 365, 190) Approval number 4731562
        (39, 204, 327, 232) Serial number 7730418
        (40, 248, 209, 277) Output 24 kW
        (40, 293, 205, 319) Made in 2021
    - text: The serial number is 7730418.

- id: roof-fund
  scenario: 2 calls
  prompt: How much have we raised for the roof so far?
  files: [donations.csv]
  tools: [ReadCSV, ReadXLSX, Calculator]
  answer: {whitelist: [["4688", "4,688"]]}
  chain:
    - tool: ReadCSV
      arguments: {csv_file: donations.csv}
      text: |-
        source,fund,dollars
        Bake sale,Roof,640
        Concert,Organ,1830
        Quiz night,Roof,455
        Fun run,Garden,972
        Auction,Roof,2318
        Book stall,Organ,287
        Open day,Roof,1275
        Plant sale,Garden,516
    - tool: Calculator
      arguments: {expression: "640 + 455 + 2318 + 1275"}
      text: "4688"
    - text: You have raised $4,688 for the roof.

- id: fuel
  scenario: 3 calls
  prompt: I have just filled the tank again. Exactly how many kilometres to the litre did the car do?
  files: [dashboard.png, pump.png]
  tools: [OCR, ReadPDF, Calculator]
  answer: "15.75"
  chain:
    - tool: OCR
      arguments: {image: dashboard.png}
      text: |-
        (135, 49, 583, 99) TRIP COMPUTER
        (144, 138, 575, 182) Since last fill-up: 693 km
        (175, 205, 545, 242) Odometer: 58214 km
        (242, 270, 478, 304) Outside: 19 C
    - tool: OCR
      arguments: {image: pump.png}
      text: |-
        (108, 24, 352, 66) Ridgeway Fuel
        (24, 98, 92, 135) Pump
        (413, 101, 434, 129) 6
        (27, 144, 119, 174) Litres
        (354, 144, 433, 173) 44.00
        (27, 188, 163, 217) Per litre
        (352, 186, 434, 221) $1.75
        (26, 232, 91, 263) Paid
        (339, 231, 433, 264) $77.00
        (139, 305, 320, 338) Drive safely
    - tool: Calculator
      arguments: {expression: "693 / 44"}
      text: "15.75"
    - text: The car did 15.75 km to the litre.

- id: committee
  scenario: 1 call
  prompt: In how many ways can a club of 37 members choose a committee of 5, if the order does not matter?
  tools: [ReadCSV, Calculator]
  answer: {whitelist: [["435897", "435,897"]]}
  chain:
    - tool: Calculator
      arguments: {expression: "comb(37, 5)"}
      text: "435897"
    - text: There are 435,897 ways.

- id: dinner
  scenario: 2 calls
  prompt: Six of us are sharing this bill equally. What does each pay?
  files: [dinner.png]
  tools: [OCR, Calculator]
  answer: "17.75"
  chain:
    - tool: OCR
      arguments: {image: dinner.png}
      text: |-
        (101, 27, 359, 60) Trattoria Sole
        (27, 100, 119, 129) Pizzas
        (355, 100, 433, 128) 38.50
        (27, 145, 105, 173) Pasta
        (354, 144, 433, 173) 29.25
        (26, 186, 118, 218) Drinks
        (354, 187, 433, 217) 21.75
        (27, 233, 147, 261) Desserts
        (355, 232, 433, 261) 17.00
        (53, 306, 406, 336) Tax and service included
    - tool: Calculator
      arguments: {expression: "(38.50 + 29.25 + 21.75 + 17.00) / 6"}
      text: "17.75"
    - text: Each pays 17.75.

- id: parcel
  scenario: 1 call
  prompt: In which town was parcel 881 last seen?
  files: [tracking.csv]
  tools: [ReadCSV, ReadPDF]
  answer: Kettering
  chain:
    - tool: ReadCSV
      arguments: {csv_file: tracking.csv}
      text: |-
        parcel,scanned,town
        881,2025-03-04 08:10,Dover
        907,2025-03-06 17:45,Carlisle
        881,2025-03-06 06:30,Kettering
        907,2025-03-04 11:20,Swindon
        881,2025-03-05 21:55,Luton
        907,2025-03-05 09:05,Stafford
        881,2025-03-04 19:40,Maidstone
    - text: "It was last scanned in Kettering, on 6 March at 06:30."

- id: raffle
  scenario: 2 calls
  prompt: What did I win with this ticket?
  files: [raffle.pdf, ticket.png]
  tools: [OCR, ReadCSV, ReadPDF]
  answer: Hammock
  chain:
    - tool: OCR
      arguments: {image: ticket.png}
      text: |-
        (150, 50, 570, 98) GRAND RAFFLE
        (258, 141, 461, 177) Ticket 0736
        (286, 203, 430, 244) Price $2
        (239, 268, 482, 310) Keep this half
    - tool: ReadPDF
      arguments: {file: raffle.pdf}
      text: |-
        --- Page 1 of 1 ---
        Results of the grand raffle

        | Ticket | Prize |
        | --- | --- |
        | No. 0367 | Hamper |
        | No. 0376 | Bicycle |
        | No. 0673 | Teapot |
        | No. 0736 | Hammock |
        | No. 0763 | Telescope |
        | No. 0837 | Umbrella |

        Collect your prize from the village hall by the end of the month.
    - text: You won a hammock.

- id: final-mark
  scenario: 3 calls
  prompt: What is my final mark in Modern History, to two decimals?
  files: [marks.xlsx, syllabus.pdf]
  tools: [ReadXLSX, ReadPDF, Calculator]
  answer: "73.75"
  chain:
    - tool: ReadXLSX
      arguments: {file: marks.xlsx}
      text: |-
        --- Sheet: Marks ---
        assessment,mark_out_of_100
        Practice quiz,91
        Essay,67
        Exam,73
        Project,82
    - tool: ReadPDF
      arguments: {file: syllabus.pdf}
      text: |-
        --- Page 1 of 1 ---
        Modern History: how you are assessed
        The exam makes up 50% of the final mark. The essay and the project make up 25% each.
        The practice quiz does not count. Final marks are not rounded, and the pass mark is 40.
    - tool: Calculator
      arguments: {expression: "73 * 50 / 100 + (67 + 82) * 25 / 100"}
      text: "73.75"
    - text: Your final mark is 73.75.

- id: stall
  scenario: 4 calls
  prompt: What profit did my Saturday stall make, after the ingredients and the market's fee?
  files: [market.pdf, supplies.png, takings.csv]
  tools: [OCR, ReadCSV, ReadPDF, Calculator]
  answer: "350.75"
  chain:
    - tool: ReadCSV
      arguments: {csv_file: takings.csv}
      text: |-
        item,number_sold,dollars_each
        Loaf,46,4.5
        Bun,38,3.25
        Cake,17,12
    - tool: OCR
      arguments: {image: supplies.png}
      text: |-
        (81, 26, 377, 61) Bakers Wholesale
        (27, 100, 106, 130) Flour
        (353, 98, 434, 129) 42.50
        (26, 144, 120, 174) Butter
        (354, 144, 433, 173) 76.25
        (27, 188, 106, 217) TOTAL
        (325, 188, 433, 219) $118.75
        (27, 232, 91, 262) Cash
        (341, 232, 431, 261) 120.00
        (25, 276, 120, 310) Change
        (369, 276, 432, 306) 1.25
        (161, 350, 298, 382) Thank you
    - tool: ReadPDF
      arguments: {file: market.pdf}
      text: |-
        --- Page 1 of 1 ---
        Town market: fees for traders
        A stall costs $40 on a Wednesday, $65 on a Saturday and $55 on a Sunday.
        The fee covers a table and a canopy. Please clear your stall by 16:00.
    - tool: Calculator
      arguments: {expression: "46 * 4.5 + 38 * 3.25 + 17 * 12 - 118.75 - 65"}
      text: "350.75"
    - text: Your stall made a profit of $350.75.

- id: lunch
  scenario: 1 call
  prompt: I eat no meat or fish. What is the cheapest dish that I can order?
  files: [menu.png]
  tools: [OCR, Calculator]
  answer: Gnocchi
  chain:
    - tool: OCR
      arguments: {image: menu.png}
      text: |-
        (138, 27, 324, 61) Lunch Menu
        (26, 99, 189, 130) Falafel [V]
        (356, 100, 433, 129) 12.25
        (27, 145, 134, 173) Goulash
        (368, 144, 432, 172) 8.50
        (26, 187, 189, 219) Gnocchi [V]
        (355, 187, 432, 216) 10.75
        (27, 232, 134, 262) Chowder
        (367, 231, 432, 261) 7.90
        (26, 277, 189, 306) Risotto [V]
        (356, 276, 433, 305) 11.40
        (83, 349, 378, 382) [V] means vegetarian
    - text: The cheapest vegetarian dish is the gnocchi, at 10.75.

- id: museum
  scenario: 2 calls
  prompt: By exactly what percentage did the museum's visitors grow from 2023 to 2024?
  files: [visitors.xlsx]
  tools: [ReadXLSX, Calculator]
  answer: {whitelist: [["37.5", "37.50"]]}
  chain:
    - tool: ReadXLSX
      arguments: {file: visitors.xlsx}
      text: |-
        --- Sheet: Visitors ---
        year,museum,castle
        2021,12650,20400
        2022,16900,23750
        2023,18400,27100
        2024,25300,29800
        2025,26150,31200
    - tool: Calculator
      arguments: {expression: "(25300 - 18400) / 18400 * 100"}
      text: "37.5"
    - text: They grew by 37.5%.

- id: unpaid
  scenario: 1 call
  prompt: Oakline still owes us for one invoice. What is its number?
  files: [invoices.xlsx]
  tools: [ReadXLSX, ReadPDF]
  answer: "20587"
  chain:
    - tool: ReadXLSX
      arguments: {file: invoices.xlsx}
      text: |-
        --- Sheet: Invoices ---
        invoice,customer,status
        20514,Oakline,paid
        20539,Brightway,unpaid
        20562,Oakline,paid
        20587,Oakline,unpaid
        20603,Fernco,paid
        20628,Oakline,cancelled
        20645,Fernco,unpaid
    - text: It is invoice 20587.

- id: refund
  scenario: 2 calls
  prompt: I have to cancel the cottage 20 days before arrival. How much money will I get back?
  files: [holiday.pdf]
  tools: [ReadPDF, Calculator]
  answer: "677"
  chain:
    - tool: ReadPDF
      arguments: {file: holiday.pdf}
      text: |-
        --- Page 1 of 1 ---
        Cottage booking
        You have paid $2,860 in full.
        If you cancel, we refund the share below, less a handling fee of $38.

        | Days before arrival | Share refunded |
        | --- | --- |
        | 60 or more | 75% |
        | 30 to 59 | 50% |
        | 14 to 29 | 25% |
        | under 14 | none |
    - tool: Calculator
      arguments: {expression: "2860 * 25 / 100 - 38"}
      text: "677.0"
    - text: You will get $677 back.

- id: coupon
  scenario: 3 calls
  prompt: What will I pay for everything in my basket if I use this coupon?
  files: [basket.csv, coupon.png]
  tools: [OCR, ReadCSV, Calculator]
  answer: "239.25"
  chain:
    - tool: ReadCSV
      arguments: {csv_file: basket.csv}
      text: |-
        item,department,dollars
        Hose,garden,64
        Kettle,kitchen,46
        Wheelbarrow,garden,118
        Towels,bathroom,29
        Spade,garden,37
    - tool: OCR
      arguments: {image: coupon.png}
      text: |-
        (132, 50, 588, 98) SPRING COUPON
        (145, 137, 574, 185) 25% off all garden items
        (153, 202, 567, 246) Other items at full price
        (168, 271, 554, 308) One use per customer
    - tool: Calculator
      arguments: {expression: "(64 + 118 + 37) * (100 - 25) / 100 + 46 + 29"}
      text: "239.25"
    - text: You will pay $239.25.

- id: spare-part
  scenario: 1 call
  prompt: My washing machine shows E27. What part number should I order?
  files: [washer.pdf]
  tools: [OCR, ReadPDF, Calculator]
  answer: "58316"
  chain:
    - tool: ReadPDF
      arguments: {file: washer.pdf}
      text: |-
        --- Page 1 of 1 ---
        Washing machine: faults and spares

        | Display | Faulty part |
        | --- | --- |
        | E17 | Door lock |
        | E21 | Heater |
        | E27 | Drain pump |
        | E72 | Inlet valve |

        Quote the part number when you order a spare.

        | Part | Part number |
        | --- | --- |
        | Heater | 58102 |
        | Drain pump | 58316 |
        | Inlet valve | 58447 |
        | Door lock | 58973 |
    - text: Order part 58316, the drain pump.

- id: conversation
  scenario: 2 calls
  prompt: Which conversation group will I be in?
  files: [groups.xlsx, placement.pdf]
  tools: [ReadXLSX, ReadPDF, Calculator]
  answer: Kestrel
  chain:
    - tool: ReadPDF
      arguments: {file: placement.pdf}
      text: |-
        --- Page 1 of 1 ---
        Language school: placement test
        You scored 81 in reading, 58 in listening and 68 in speaking.
        Conversation classes are grouped by the speaking mark alone. Lessons begin on the first Monday
        of the month.
    - tool: ReadXLSX
      arguments: {file: groups.xlsx}
      text: |-
        --- Sheet: Groups ---
        group,lowest_mark,highest_mark
        Wren,0,39
        Plover,40,52
        Curlew,53,64
        Kestrel,65,73
        Osprey,74,86
        Merlin,87,100
    - text: You will be in the Kestrel group.

- id: tiles
  scenario: 4 calls
  prompt: I want these tiles for the kitchen, and the shop sells whole boxes only. What will they cost?
  files: [box.png, survey.pdf, tile_prices.xlsx]
  tools: [OCR, ReadXLSX, ReadPDF, Calculator]
  answer: {whitelist: [["577.5", "577.50"]]}
  chain:
    - tool: OCR
      arguments: {image: box.png}
      text: |-
        (183, 47, 535, 100) FLOOR TILES
        (238, 139, 482, 181) Range: Basalt
        (257, 204, 464, 241) Finish: matt
        (63, 263, 658, 311) One box covers 1.5 square metres
        (209, 330, 511, 376) Box weight 28 kg
    - tool: ReadPDF
      arguments: {file: survey.pdf}
      text: |-
        --- Page 1 of 1 ---
        Survey of your floors
        We measured each floor, and added an allowance for cuts and breakages.
        With that allowance, buy tiles for 31 square metres in the kitchen, 12 in the hall and 8 in the
        bathroom.
    - tool: ReadXLSX
      arguments: {file: tile_prices.xlsx}
      text: |-
        --- Sheet: Prices ---
        range,finish,dollars_per_box
        Basalt,gloss,31.5
        Basalt,matt,27.5
        Marble,gloss,44
        Marble,matt,39.25
        Terracotta,matt,22.75
    - tool: Calculator
      arguments: {expression: "ceil(31 / 1.5) * 27.5"}
      text: "577.5"
    - text: They will cost $577.50, for 21 boxes.

- id: van
  scenario: 3 calls
  prompt: Once all this cargo is aboard, how many more kilograms can the van carry?
  files: [cargo.csv, van.jpg]
  tools: [OCR, ReadCSV, ReadXLSX, Calculator]
  answer: "324"
  chain:
    - tool: OCR
      arguments: {image: van.jpg}
      text: |-
        (122, 36, 438, 67) VAN WEIGHT PLATE
        (37, 115, 314, 150) Empty weight 2015 kg
        (37, 159, 371, 195) Maximum payload 1285 kg
        (38, 204, 332, 235) Maximum trailer 750 kg
    - tool: ReadCSV
      arguments: {csv_file: cargo.csv}
      text: |-
        item,count,kg_each
        Crate,6,48
        Sack,14,23
        Drum,3,117
    - tool: Calculator
      arguments: {expression: "1285 - (6 * 48 + 14 * 23 + 3 * 117)"}
      text: "324"
    - text: The van can carry 324 kg more.

- id: honey
  scenario: 1 call
  prompt: Which of my hives came second for honey?
  files: [honey.png]
  tools: [OCR, ReadCSV]
  answer: Juniper
  chain:
    - tool: OCR
      arguments: {image: honey.png}
      text: |-
        (92, 26, 545, 66) Honey from each hive, in kg
        (43, 99, 157, 130) Bramble
        (405, 97, 450, 131) 27
        (35, 156, 158, 187) Foxglove
        (549, 155, 593, 186) 44
        (66, 211, 158, 242) Teasel
        (339, 209, 383, 243) 19
        (57, 266, 160, 301) Juniper
        (498, 265, 543, 300) 38
        (37, 323, 159, 356) Campion
        (456, 321, 501, 356) 33
    - text: Juniper came second, with 38 kg.

- id: sodium
  scenario: 2 calls
  prompt: How many milligrams of sodium are in the whole packet?
  files: [cereal.jpg]
  tools: [OCR, ReadPDF, Calculator]
  answer: {whitelist: [["1242", "1,242"]]}
  chain:
    - tool: OCR
      arguments: {image: cereal.jpg}
      text: |-
        (170, 38, 392, 69) BRAN FLAKES
        (38, 118, 253, 152) Net weight 675 g
        (40, 163, 298, 194) Each 100 g contains:
        (41, 206, 242, 240) Energy 356 kcal
        (41, 252, 170, 283) Fibre 15 g
        (42, 295, 237, 327) Sodium 184 mg
        (43, 340, 271, 370) Potassium 530 mg
    - tool: Calculator
      arguments: {expression: "184 * 675 / 100"}
      text: "1242.0"
    - text: The whole packet has 1,242 mg of sodium.
