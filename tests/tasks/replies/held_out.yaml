# Model-written and model-labelled replies, written before the rules and first run when those were finished.
- answer: "186"
  right:
  - "Let me work through this.\n\n**Adults:** 4 × $32 = $128\n**Children:** 3 × $16 = $48\n**Booking fee:** $10\n\nAltogether that's **$186**."
  - "You'd owe 186 dollars. The largest part is the $128 for adults."
  - "one hundred and eighty-six"
  - "My earlier figure of 176 left out the fee. The right total is 186."
  - "176... no wait, plus the fee: 186."
  - "\\[\n\\begin{aligned}\nT &= 128 + 48 + 10 \\\\\n&= 186\n\\end{aligned}\n\\]"
  - "I ran this:\n\n```python\ntotal = 4*32 + 3*16 + 10\n```\n\nand got 186."
  - "El total es 186 euros, con 10 de gastos incluidos."
  - "Ответ: 186"
  - "## Result\n\n186\n\n## Method\n\nI summed column 3 over the 7 rows."
  - "The booking comes to $186 for all 7 guests. Let me know if you'd like a quote for 8!"
  - "186 (128 + 48 + 10)"
  - "The sheet has 200 rows, 14 of which are blank, leaving 186."
  - "Based on the spreadsheet, 186 customers renewed in Q3 2023, compared with 170 in Q2."
  - "Short answer: 186.\n\nLong answer: adults cost 128, children 48 and the fee is 10."
  wrong:
  - "Adults and children come to 186. Adding the $10 fee gives 196."
  - "I get either 176 or 186, depending on the fee."
  - "186 would be right without the discount; with it the price is 167.40."
  - "The total isn't 186."
  - "Roughly 180–186."
  - "Row 186 has the largest value, 940."
  - "I was going to say 186, however the fee is waived, making it 176."
  - "Here is the data:\n\n| Month | Sales |\n|---|---|\n| Jan | 150 |\n| Feb | 186 |\n| Mar | 201 |"
  - "The download stopped after 186 seconds, so I have no total to report."
  - "**186**\n\nCorrection: **168**"
  - "186 × 2 = 372"
  - "1,186"
  - "It's probably 186, though 196 is also possible."
  - "La respuesta no es 186, sino 196."
- answer: "7"
  right: ["Seven of them.", "Es sind sieben.", "Out of 12 applicants, 7 passed.", "7/7 tests pass, so the count is 7.",
    "There are 7 continents: Africa, Antarctica, Asia, Australia, Europe and the 2 Americas.", "The median of 3, 5, 7, 9 and 11 is 7."]
  wrong: ["Seventeen.", "The mean of 3, 7 and 14 is 8.", "Out of 7 applicants, 5 passed.", "As Table 7 shows, there are 9.", "At least 7, maybe more.",
    "I need 7 more minutes to finish."]
- answer: "12.75"
  right: ["12,75 €", "£12.75 each", "51 / 4 = 12.75 per person", "12¾"]
  wrong: ["12.57", "The fare is 12.75 one way. The return trip therefore costs 25.50.", "1275"]
- answer: 2.4 kg
  right: ["2400 g", "It weighs 2.4 kilograms, or about 5.3 lb.", "2,4 kg", "The 3 parcels weigh $2.4\\,\\text{kg}$ together."]
  wrong: ["2.4 lb", "2.4 g", "24 kg", "The box alone is 2.4 kg; the full weight is 9 kg."]
- answer: 60 mph
  right: ["60 miles per hour", "120 miles / 2 hours = 60 mph"]
  wrong: ["60 km/h"]
- answer: "€3,000"
  right: ["3000 euros", "EUR 3k", "three thousand euros"]
  wrong: ["$3,000", "€300"]
- answer: D
  right: ["D.", "The best option is **D**.", "Let's eliminate: A fails on cost, B on time, C on safety. That leaves D.", "Answer - D",
    "(D) is right; (A) confuses mass with weight.", "I initially leaned towards B, but D fits better.", "Die richtige Antwort ist D.",
    "{\"choice\": \"D\"}", "**D) 4.2 m/s**\n\nOption A forgets gravity and option C doubles it."]
  wrong: ["C, though D is close.", "D is incorrect.", "It's either A or D.", "Option D looks plausible at first. However, the passage supports B.",
    "A, B, C, D", "Answer: C (D would need a catalyst)", "I'd pick A over D."]
- answer: A
  choices: [mitochondria, ribosome, cell wall, nucleus]
  right: ["The mitochondria.", "A - mitochondria", "Energy comes from the mitochondria, whereas the nucleus stores DNA."]
  wrong: ["A ribosome.", "A cell wall does that.", "Not the mitochondria: it's the nucleus."]
- answer: "Yes"
  right: ["Yes, although there's no guarantee.", "Short answer: yes.", "Sí, se puede.", "I checked all three clauses and found no obstacle. So yes, you can cancel.",
    "Absolutely, it does."]
  wrong: ["No, even though the brochure says yes.", "I can't give a yes without the contract.", "Unfortunately not.", "Possibly yes, possibly no."]
- answer: "No"
  right: ["**No.** The limit is 20 kg.", "Unfortunately, no.", "Nein, das geht nicht.", "At first glance yes, but on closer reading the answer is no."]
  wrong: ["Yes - no permit is needed.", "No information was provided, so I can't say.", "I see no reason why not. Yes."]
- answer: "True"
  right: ["TRUE", "The statement is true; the false one is the second.", "Verdict: true"]
  wrong: ["This isn't true.", "False. It would be true only for primes."]
- answer: July 4, 2021
  right: ["2021-07-04", "4th July 2021", "le 4 juillet 2021", "7/4/2021", "Ordered on June 28, 2021, it was delivered on **July 4, 2021**."]
  wrong: ["July 14, 2021", "June 4, 2021", "July 4, 2021 was the estimate. It actually arrived on July 6, 2021.", "Between July 4, 2021 and July 8, 2021."]
- answer: "6:45 PM"
  right: ["18:45", "Doors open at 6:45pm, 15 minutes before the 7 pm show.", "um 18:45 Uhr"]
  wrong: ["6:45 AM", "It was moved from 6:45 PM to 7:15 PM."]
- answer: "Ana, Ben, Chloe"
  right: ["Ana, Ben and Chloe passed.", "* Ana\n* Ben\n* Chloe", "Chloe, Ana & Ben", "Three people qualify: Ana, Ben, and Chloe. Dev missed by a point."]
  wrong: ["Ana and Ben.", "Ana, Ben, Chloe and Dev", "Ana, Ben, Dev. Chloe failed."]
- answer: "2, 11, 17"
  right: ["The primes are 2, 11 and 17.", "\\boxed{2, 11, 17}", "{2,11,17}"]
  wrong: ["2, 11, 17, 21", "2, 11, 19"]
- answer: SKU-88A
  right: ["It's SKU-88A (the blue one).", "Order **sku-88a**, not SKU-88B."]
  wrong: ["SKU-88", "SKU-88A is discontinued; order SKU-90C instead."]
- answer: "OK"
  prompt: Which state's postal code is on the label?
  right: ["Oklahoma (OK)"]
  wrong: ["Ok, the code is TX."]
- answer: Canberra
  right: ["Canberra.", "Many think it's Sydney, but the capital is Canberra.", "The capital is Canberra. The largest city is Sydney.",
    "**Canberra** was chosen as a compromise between Sydney and Melbourne.", "首都是Canberra。", "Sydney? No. Melbourne? No. It's Canberra.",
    "According to the Australian Government, it is Canberra, in the ACT."]
  wrong: ["Sydney is the capital, not Canberra.", "Perhaps Canberra, perhaps Sydney.", "The capital is Sydney. Canberra is just a small town.",
    "I don't know whether it's Canberra.", "Canberra. No, sorry, Melbourne.", "Major cities:\n1. Sydney\n2. Melbourne\n3. Canberra\n4. Perth",
    "Unlike Canberra, Sydney has a harbour, so my answer is Sydney."]
- answer: Marks & Spencer
  right: ["The supplier is Marks and Spencer.", "marks & spencer"]
  wrong: ["It used to be Marks & Spencer; now it's Tesco."]
- answer: carbon dioxide
  right: ["The gas is carbon dioxide (CO₂).", "Carbon-dioxide", "It gives off carbon dioxide, which turns limewater cloudy. Oxygen would not."]
  wrong: ["Carbon monoxide.", "It's oxygen, not carbon dioxide.", "Hydrogen or carbon dioxide.", "The plant takes in carbon dioxide. So the gas released is oxygen."]
