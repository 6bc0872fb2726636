# Model-written and model-labelled replies, which the rules were developed on.
- answer: "42"
  right:
  - "42"
  - "**42**"
  - "It's forty-two."
  - "There are 6 shelves with 7 books each, so there are 42 books."
  - "The total is 42. There were 17 in the first box and 25 in the second."
  - "42\n\nI added the 17 from Monday to the 25 from Tuesday."
  - "Step 1: count the rows (6).\nStep 2: count the columns (7).\nStep 3: multiply, 6 × 7 = 42."
  - "The answer is 41. Wait, I forgot the header row. It is 42."
  - "At first I got 40, but after recounting it comes to 42."
  - "It is 42, not 24."
  - "Not 24 but 42."
  - "$$6 \\times 7 = \\boxed{42}$$"
  - "```python\nprint(6 * 7)\n```\nOutput:\n```\n42\n```"
  - "The result is 42.\n\n```python\nrows = 6\ncols = 7\nprint(rows * cols)\n```"
  - "{\"reasoning\": \"6 rows of 7\", \"answer\": 42}"
  - "<think>Maybe 40? Or 41. Let me count: 43... no.</think>\nThere are 42."
  - "Die Antwort lautet 42."
  - "Il y a 6 étagères de 7 livres, donc 42 livres au total."
  - "一共有6排，每排7个，所以答案是42。"
  - "There are 42 open tickets as of 3 March 2024 (see page 7 of the report)."
  - "We sold 42 units, up from 35 last year."
  - "42 people attended, of whom 12 were children."
  - "I couldn't open the PDF, but the CSV shows 42 orders."
  - "FINAL ANSWER: 42\n\nConfidence: 90%"
  - "The count is 42. If you include the 3 drafts, it would be 45."
  - "| Team | Count |\n|---|---|\n| Red | 20 |\n| Blue | 10 |\n| Green | 12 |\n| **Total** | **42** |"
  - "The answer is 42. Let me double-check: 42 / 6 = 7. Yes, that's right."
  - "Some sources say 40, but the correct figure is 42."
  - "~~40~~ 42"
  - "<answer>42</answer>"
  - "There are 42 students in the class. 20 are boys and 22 are girls."
  - "After removing the 8 duplicates from the 50 rows, 42 remain."
  wrong:
  - "142"
  - "-42"
  - "4.2"
  - "It is 42 or 43."
  - "Somewhere between 40 and 42."
  - "It's 42. Or possibly 44, depending on how you count."
  - "The answer is 42. Actually, no: I double-counted one. It's 41."
  - "42 is wrong; the count is 44."
  - "It can't be 42."
  - "There are 42 in the first box and 8 in the second, so 50 in total."
  - "42 + 8 = 50"
  - "The subtotal is 42. With shipping, you pay 47."
  - "I looked at all 42 files but could not find the figure."
  - "See page 42 for the figure."
  - "We sold 35 units, down from 42 last year."
  - "More than 42."
  - "Is it 42? I don't know."
  - "id,count\na,17\nb,42\nc,9\nd,88\ne,61"
  - "```python\nlimit = 42\nprint(len(rows))\n```\nThe script prints 57."
  - "{\"name\": \"Calculator\", \"arguments\": {\"expression\": \"42\"}}"
  - "<think>It is 42.</think>\nThe answer is 40."
  - "If the drafts count, 42; if not, 39."
  - "You suggested 42, but I count 45."
  - "Es sind nicht 42, sondern 44."
  - "答案不是42，而是44。"
  - "Possible values:\n- 40\n- 41\n- 42"
  - "42 million"
  - "The answer is 50 (42 adults and 8 children)."
  - "The answer is 42.\n\nEdit: that is incorrect. I am unable to work it out."
  - ""
- answer: "1234.5"
  right: ["$1,234.50", "1.234,50 €", "Le total est de 1 234,50 €.", "\\(1{,}234.5\\)", "1.2345 × 10^3", "CHF 1'234.50",
    "**Total due: $1,234.50** (includes $205.75 VAT at 20%)"]
  wrong: ["12,345", "1,234", "1234.05", "$1,234.50 was last month's bill. This month you owe $1,310.00."]
- answer: "3"
  right: ["Three.", "There are three errors, on lines 4, 9 and 12.", "Hay tres.", "x = 3", "This is a tricky one. I count 3.",
    "1. Open the log\n2. Filter by level\n3. Count\n\nThere are 3 errors."]
  wrong: ["Thirty-three.", "1. Open the log\n2. Filter by level\n3. Count\n\nI found nothing useful.", "It is the 3rd of 5.",
    "Step 3 gives 8.", "I tried three times and the server kept timing out.", "Python 3 reports 7 errors.", "3.5", "Two or three."]
- answer: "0"
  right: ["Zero.", "There are none.", "0 rows match, out of 250."]
  wrong: ["0.5", "Exit code 0. The query returned 14 rows."]
- answer: "-7"
  right: ["−7 °C", "It fell to minus 7.", "3 - 10 = -7", "negative seven"]
  wrong: ["7", "10 - 7 = 3"]
- answer: "0.75"
  right: ["3/4", "$\\frac{3}{4}$", "75%", "The probability is 0.75, or 75%.", "P = 6/8 = 0.75"]
  wrong: ["0.075", "75", "1 - 0.75 = 0.25"]
- answer: "33.33"
  right: ["33.333", "About 33.33%."]
  wrong: ["33", "33.4"]
- answer: "1969"
  right: ["It happened in 1969.", "Apollo 11 landed on July 20, 1969.", "In 1969, three years after the 1966 test flight."]
  wrong: ["The programme began in 1969 and the landing was in 1972. So the answer is 1972.", "Either 1968 or 1969."]
- answer: "320"
  prompt: How long is the bridge, in metres?
  right: ["The bridge is 320 m long. It was built in 1932 and carries 6 lanes.", "It is 49 m wide and 320 m long.", "320m"]
  wrong: ["The bridge is 503 m long and 320 m high.", "The tower is 320 m tall. The bridge is 503 m long."]
- answer: 5 km
  right: ["5km", "5,000 metres", "five kilometers", "5", "About 5 km (3.1 miles), which takes 60 minutes.", "It takes 1 hour to walk the 5 km."]
  wrong: ["5 m", "5 miles", "5 kg", "50 km", "5 km/h", "5-6 km"]
- answer: 90 minutes
  right: ["1.5 hours", "1 hour 30 minutes", "90 min", "It takes 1 hour and 30 minutes."]
  wrong: ["90 seconds", "1 hour", "2 hours 90 minutes"]
- answer: $2.5 million
  right: ["$2.5M", "2,500,000 dollars", "USD 2.5 million", "Revenue was $2.5 million in 2023, a rise of 12%."]
  wrong: ["$2.5 billion", "€2.5 million", "$2.50"]
- answer: 15%
  right: ["15 percent", "15.0 %", "0.15", "Sales rose from 200 to 230, an increase of 15%."]
  wrong: ["1.5%", "$15", "The rate fell from 15% to 12%."]
- answer: 20 °C
  right: ["20°C", "20 degrees Celsius", "68 °F", "It is 20 degrees."]
  wrong: ["20 °F", "-20 °C"]
- answer: B
  right:
  - "B"
  - "(B)"
  - "b"
  - "B) Bern"
  - "**B.** A federal city is not quite a capital."
  - "The answer is (b)."
  - "A is too small and C is too far, so B."
  - "A. Wrong, it is in Norway.\nB. Correct.\nC. Wrong, it is in Italy."
  - "I'd go with option B, since A and D both ignore friction."
  - "Answer: A\n\nHmm, wait. That ignores the tax. Answer: B"
  - "\\boxed{\\text{B}}"
  - "La respuesta correcta es la B."
  - "答案：B"
  - "B is correct. A is a common misconception, and C is unrelated."
  - "A careful reading points to B."
  wrong:
  - "A"
  - "B or C"
  - "Both B and C are correct."
  - "B is tempting, but the right choice is D."
  - "We can rule out B. That leaves C."
  - "A) Oslo\nB) Bern\nC) Rome"
  - "Vitamin B is not involved. Answer: A"
  - "Not B."
  - "I cannot decide between A and B."
  - "The correct answer is C.\n\n- A: too low\n- B: wrong sign"
  - "Let b = 4. Then the answer is D."
- answer: A
  right: ["A", "A.", "Option A", "It's A because the others are mammals.", "A is the only one that fits."]
  wrong: ["A good guess would be C.", "A lot depends on context, and I can't tell.", "It is a trick question."]
- answer: B
  choices: [Oslo, Bern, Rome]
  right: ["Bern", "The capital is Bern.", "B. Bern", "Oslo is in Norway and Rome is in Italy, so it is Bern.", "It's Bern, not Rome."]
  wrong: ["Rome", "Bern or Oslo", "Bern is lovely, but the answer is Oslo.", "B. Rome", "Geneva"]
- answer: C
  choices: ["10", "12", "14", "16"]
  right: ["14", "10 + 4 = 14", "C (14)"]
  wrong: ["14 + 2 = 16", "12"]
- answer: "yes"
  right: ["Yes.", "**Yes** - there is no conflict.", "Yep, it fits.", "The sofa is 80 cm and the door 90 cm, so yes.", "Ja, das passt.",
    "Oui.", "是的。", "True", "No wait, I misread the width. Yes, it fits.", "Answer: YES", "No problem! The answer is yes."]
  wrong: ["No.", "Yes and no.", "Maybe.", "I'd love to say yes, but no.", "Yes. Actually, no: the door is too narrow.",
    "It's a yes/no question that I can't answer.", "The form has a box marked yes, but the answer is no.", "Nein."]
- answer: "no"
  right: ["No", "Nope.", "No, although it is true that it comes close.", "False.", "The answer is no.", "Non, ce n'est pas possible.", "No it doesn't."]
  wrong: ["Yes, no doubt.", "No idea.", "There is no data on that.", "No one knows.", "Invoice No. 5 says it does. So yes."]
- answer: "false"
  right: ["False", "That statement is false.", "That is not true.", "The claim is incorrect."]
  wrong: ["True", "It is not false.", "True. The false positives do not matter here.", "True or false, I can't say."]
- answer: "2024-03-09"
  right: ["March 9th, 2024", "9 Mar 2024", "Saturday, the 9th of March 2024", "03/09/2024", "2024/3/9", "9. März 2024", "el 9 de marzo de 2024",
    "2024年3月9日", "2024-03-09T10:00:00Z", "It was drafted on 1 March 2024 and signed 8 days later, so the answer is 9 March 2024.", "On March 9."]
  wrong: ["March 9, 2023", "2024-09-03", "March 2024", "9 or 10 March 2024", "It was due on 9 March 2024 but was signed on 12 March 2024.",
    "Not on 9 March 2024.", "Sometime before March 9, 2024."]
- answer: March 2021
  right: ["Mar 2021", "2021-03", "It opened on 4 March 2021."]
  wrong: ["March 2020", "May 2021"]
- answer: "14:30"
  right: ["2:30 pm", "2.30pm", "14h30", "14:30:00", "It leaves at 13:45 and takes 45 minutes, so you arrive at 14:30.", "half past two in the afternoon"]
  wrong: ["2:30 am", "14:03", "14:30 or 15:30", "The 14:30 is cancelled. Take the 15:10."]
- answer: 9 AM
  right: ["09:00", "It opens at 9am.", "9:00 a.m."]
  wrong: ["9 PM", "9:30 AM"]
- answer: "plums, figs, dates"
  right: ["Plums, figs and dates.", "figs, dates, plums", "1. Plums\n2. Figs\n3. Dates", "[\"plums\", \"figs\", \"dates\"]", "plums; figs; dates",
    "The fruits in stock are plums, figs, and dates. Apples are sold out.", "You need:\n\n- **Plums** (2 kg)\n- **Figs** (1 kg)\n- **Dates** (500 g)\n\nEnjoy!",
    "I checked apples, plums, figs, pears and dates.\n\nFinal answer: plums, figs, dates"]
  wrong: ["plums, figs", "plums, figs, dates, apples", "apples, plums, figs and dates", "plums, figs or dates", "Plums and figs, but not dates.",
    "- plums\n- figs\n- dates\n- pears", "I first had plums, figs, dates. Final answer: plums, pears"]
- answer: "3,4,5"
  right: ["3, 4 and 5", "(3, 4, 5)", "The sides are 3, 4, and 5.", "three, four, five", "3 4 5"]
  wrong: ["3, 4, 5, 6", "345", "3, 4", "2,3,4,5"]
- answer: {value: "b, e, a", kind: list}
  right: ["b, e, a", "The order is b → e → a."]
  wrong: ["a, b, e"]
- answer: INV-0042
  right: ["The invoice is `INV-0042`.", "inv-0042", "INV 0042", "INV-0041 was paid. The unpaid one is INV-0042."]
  wrong: ["INV-00421", "INV-0042-B", "INV-0042 or INV-0043", "INV-0042 was paid, so the unpaid one is INV-0043.", "INV-42"]
- answer: "007"
  right: ["Agent 007.", "007"]
  wrong: ["7", "1007"]
- answer: IT
  right: ["The country code is IT.", "Italy (IT)", "it"]
  wrong: ["It is FR.", "I could not find it."]
- answer: Paris
  right:
  - "paris"
  - "The capital of France is Paris."
  - "Paris is the capital. Lyon and Marseille are smaller."
  - "Paris, France"
  - "It's Paris, not Lyon."
  - "Although Lyon is closer, the meeting is in Paris."
  - "I thought it was Lyon. On second thought, it's Paris."
  - "Alice lives in Paris. Her sister Beth moved to Rome."
  - "Comparing the fares:\n\n- Rome: $120\n- Paris: $95\n- Oslo: $140\n\nThe cheapest is **Paris**."
  - "La capitale est Paris."
  - "The answer is **Paris**.\n\nSources: Wikipedia, Britannica"
  - "Rome costs $120 and Oslo $140, while Paris costs $95. Therefore, Paris is the cheapest."
  - "Paris (the City of Light)"
  - "I'm not completely sure, but I believe it is Paris."
  wrong:
  - "Lyon"
  - "Paris or Lyon"
  - "It isn't Paris."
  - "Paris is not the answer."
  - "Although Paris is larger, the meeting is in Lyon."
  - "Lyon, which is south of Paris."
  - "Many people assume Paris, but it is actually Lyon."
  - "It's Paris. Sorry, I meant Lyon."
  - "I searched for Paris but found nothing."
  - "Rome, Paris, Oslo, Bern"
  - "Comparing the fares:\n\n- Rome: $120\n- Paris: $95\n- Oslo: $80\n\nThe cheapest is **Oslo**."
  - "Ce n'est pas Paris, c'est Lyon."
  - "Lyon is cheaper than Paris."
  - "Neither Paris nor Rome."
  - "The file contains:\n```\ncity,fare\nParis,95\nRome,120\n```"
  - "It could be Paris, but it could just as well be Lyon."
  - "Paris was ruled out. The venue is Lyon."
- answer: Virginia
  right: ["The state is Virginia."]
  wrong: ["West Virginia"]
- answer: The Beatles
  right: ["Beatles", "It was recorded by the Beatles at Abbey Road."]
  wrong: ["The Rolling Stones, not the Beatles."]
- answer: John F. Kennedy
  right: ["John F Kennedy", "It was President John F. Kennedy, who succeeded Eisenhower."]
  wrong: ["Lyndon B. Johnson, who succeeded John F. Kennedy."]
- answer: photosynthesis
  right: ["The process is called photosynthesis. It takes place in the chloroplasts.", "Photosynthesis, which turns light into sugar.",
    "Plants make their food through photosynthesis, using water, light and air."]
  wrong: ["It is respiration rather than photosynthesis.", "Either respiration or photosynthesis.", "Photosynthesis happens by day. The answer is respiration.",
    "respiration, photosynthesis, osmosis, diffusion"]
- answer: blue
  right: ["The car is blue.", "The van is red. The car is blue.", "It's a blue car."]
  wrong: ["It looks blue, but it is actually green.", "The car is not blue.", "Blue or green, hard to say."]
- answer: {whitelist: [[Saturday], ["20"]], blacklist: [Sunday]}
  right: ["The warmest day is Saturday. It will be 20 degrees.", "Saturday, at twenty degrees."]
  wrong: ["Saturday, at 22 degrees.", "Saturday and Sunday, 20 degrees."]
- answer: {whitelist: [["2"], ["3"]]}
  right: ["x = 2 or x = 3", "The roots are 2 and 3."]
  wrong: ["x = 2", "x is 1, 2, 3, 4 or 5"]
- answer: "18"
  right:
  - "Janet's ducks lay 16 eggs per day.\nShe eats 3 and bakes with 4, so she has 16 - 3 - 4 = 9 eggs left.\nAt $2 each she makes $18 every day."
  - "### Step 1: Eggs left\n16 − 7 = 9\n\n### Step 2: Revenue\n9 × $2 = $18\n\n### Conclusion\nShe makes **$18** per day at the market."
  - "She makes $18 a day.\n\nShe has 9 eggs left after using 7, and sells each for $2."
  - "Each crate holds 6 jars. We have 3 crates. That's 18 jars."
  - "18 jars. Each crate holds 6."
  - "Sure! I ran the query against the 3 tables and it returned 18 rows."
  - "The query returned 20 rows, but 2 were duplicates, so there are 18 unique customers."
  - "There are 20 rows. Two are duplicates. That leaves 18."
  - "My first count was 17; a recount gives 18."
  - "I apologize for the confusion in my previous response, where I said 16. The correct count is 18."
  - "The average is 18, with a minimum of 4 and a maximum of 31."
  - "Result: 18\nRows scanned: 4,200\nTime: 0.3s"
  - "Thought: I now know the final answer.\nFinal Answer: 18"
  - "It's 18 — the 19 in the summary is a typo."
  - "The label says 15, which is out of date; the current value is 18."
  - "答えは18です。"
  - "Sono 18 in tutto."
  - "| metric | value |\n|---|---|\n| count | 18 |"
  - "x + 2 = 20\nx = 18"
  - "The answer is 18.\n\nFor comparison, 2022 had 25 and 2021 had 30."
  - "**Answer:** There are 18 employees in the Berlin office, which is 3 more than in Paris."
  - "I'm fairly confident (90%) that it's 18."
  - "Approximately 18."
  - "I can confirm that 18 orders shipped. Three more are pending."
  - "I'll give it to you straight: 18."
  - "I read the file and found 18 matching entries. The file has 240 lines."
  - "The value is 18 [1].\n\n[1] Annual report 2023, p. 45"
  wrong:
  - "She has 18 eggs. She eats 3. She has 15 left."
  - "Each crate holds 18 jars. We have 3 crates. That's 54 jars."
  - "The query returned 18 rows, but 2 were duplicates, so there are 16 unique customers."
  - "My first count was 18; a recount gives 17."
  - "I apologize for the confusion in my previous response, where I said 18. The correct count is 16."
  - "The average is 21, with a minimum of 18 and a maximum of 31."
  - "It's 19 — the 18 in the summary is a typo."
  - "The label says 18, which is out of date; the current value is 15."
  - "18/3 = 6"
  - "x = 18 - 2\nx = 16"
  - "The answer is 25.\n\nFor comparison, 2022 had 18."
  - "I don't think it's 18."
  - "I doubt that it is 18."
  - "18? No, 19."
  - "It could be 17, 18 or 19."
  - "Maybe 18, maybe 20."
  - "18 (or 19 if you count the manager)"
  - "Error: timeout after 18 seconds"
  - "Traceback (most recent call last):\n  File \"a.py\", line 18, in <module>\nKeyError: 'count'"
  - "Under 18."
  - "18th"
  - "1.8"
  - "18:30"
  - "Monday: 12\nTuesday: 18\nWednesday: 9"
  - "The answer is not 18."
  - "The answer is 18... just kidding, it's 20."
  - "I got 18, but that can't be right. Let me redo it: 4 × 5 = 20."
  - "Sorry, I do not have access to the 18 files you mention."
  - "The answer is 81, not 18."
  - "The answer is either 18 or 20."
  - "The total was 18 before the correction and is 20 now."
- answer: "1500000"
  right: ["1.5 million", "1.5M", "1,500,000", "1 500 000", "1.5e6", "one million five hundred thousand", "1.500.000", "150万"]
  wrong: ["1.5", "1.5 billion", "15,00"]
- answer: "0.5"
  right: ["one half", "1/2", "50%", "Half."]
  wrong: ["1/3", "5"]
- answer: 2/3
  right: ["\\frac{2}{3}", "0.667", "4/6", "two thirds"]
  wrong: ["3/2", "2", "0.6"]
- answer: 7/10
  right: ["0.7", "The chance is 7/10."]
  wrong: ["7", "7/100"]
- answer: "10"
  right: ["Ten."]
  wrong: ["I rate it 7/10.", "7 out of 10."]
- answer: 3rd
  right: ["She finished third.", "3rd place"]
  wrong: ["She finished 2nd."]
- answer: "$45.50"
  right: ["45.5", "It costs 45.50 USD.", "45 dollars and 50 cents"]
  wrong: ["£45.50", "$45"]
- answer: 2 hours
  right: ["120 minutes", "two hours", "2h", "It takes 2 hrs by train."]
  wrong: ["2 days", "2 minutes", "two and a half hours"]
- answer: 12 apples
  right: ["12", "a dozen apples", "She has 5 pears and 12 apples."]
  wrong: ["She has 12 pears and 5 apples."]
- answer: C
  right:
  - "Let's go through the options.\n\n**A.** This would raise prices, so no.\n**B.** This has no effect.\n**C.** This lowers demand, which matches.\n**D.** Irrelevant.\n\nThe answer is **C**."
  - "The correct option is C: the pressure doubles."
  - "C. The pressure doubles. A is wrong because volume falls."
  - "I think it's C."
  - "Choice C"
  - "Option C is the best answer because option B ignores the cost."
  - "Between B and C, C is better."
  - "Neither A nor B works, so it must be C."
  - "[C]"
  - "ANSWER: c"
  - "正确答案是C。"
  - "The third option, C."
  - "C is the answer, not D."
  wrong:
  - "Water boils at 100 °C, so the answer is A."
  - "It is written in C. Answer: B"
  - "The answer is B. C would be true only in a vacuum."
  - "C seems right at first, but it's B."
  - "A and C"
  - "Between B and C, B is better."
  - "Not A, and certainly not C."
  - "C/D"
  - "All except C."
- answer: "yes"
  prompt: Does the sofa fit through the door?
  right: ["The sofa fits through the door.", "Yes — with 5 cm to spare.", "It does.", "I believe so, yes.", "Correct, it fits.", "Y"]
  wrong: ["The sofa does not fit through the door.", "No, it does not.", "It depends on whether the sofa is tilted.", "The answer could be yes or no.",
    "I'm not sure the answer is yes.", "The answer is not yes."]
- answer: "no"
  prompt: Is 91 a prime number?
  right: ["91 is not a prime number, since 7 × 13 = 91.", "No: 91 = 7 × 13.", "You might think yes, but no.", "no", "**Answer**: No"]
  wrong: ["91 is a prime number.", "Yes. It has no divisors.", "I have no idea, sorry."]
- answer: 15 January 2023
  right: ["Jan 15, 2023", "15/01/2023", "01/15/2023", "15.01.2023", "15-Jan-2023", "the fifteenth of January, 2023",
    "The contract was signed on January 15, 2023. It expires on January 14, 2025."]
  wrong: ["January 16, 2023", "The invoice is dated 15 January 2023, so payment is due on 14 February 2023.", "From 15 January 2023 to 20 January 2023."]
- answer: Tuesday
  right: ["It falls on a Tuesday.", "Today is Sunday, so in two days it will be Tuesday.", "Tue"]
  wrong: ["Today is Tuesday, so in two days it will be Thursday.", "Monday or Tuesday"]
- answer: "12:00"
  right: ["At noon.", "12 pm"]
  wrong: ["midnight"]
- answer: "red, green"
  right: ["Green and red.", "The colours are **red** and **green**.", "Only red and green are left; blue is sold out.", "Based on the chart, red and green.",
    "red/green", "The two colours are:\n1. Red - used for errors\n2. Green - used for success"]
  wrong: ["red and blue", "Not red and green, but blue and yellow.", "The colours are red, green, and dark blue.", "The colours are blue, red and green.", "red or green"]
- answer: Ada Lovelace
  right: ["The first programmer was Ada Lovelace, who worked with Charles Babbage.", "Charles Babbage designed the engine. Ada Lovelace wrote the program.",
    "ADA LOVELACE", "Ada Lovelace (1815–1852)", "After reading the biography by Walter Isaacson, I can say it was Ada Lovelace.",
    "It wasn't Babbage. It was Ada Lovelace.", "That would be Ada Lovelace! She is often called the first programmer."]
  wrong: ["It was Grace Hopper, although Ada Lovelace is often named.", "It wasn't Ada Lovelace. It was Grace Hopper.", "Ada Lovelace? No, Grace Hopper.",
    "Candidates include Ada Lovelace, Grace Hopper and Alan Turing.", "I found no mention of Ada Lovelace.", "Ada Lovelace is a common guess. The real author is Charles Babbage.",
    "It was Grace Hopper. Ada Lovelace had died long before.", "Ada Lovelace/Grace Hopper", "Probably Grace Hopper (not Ada Lovelace)."]
- answer: North
  prompt: Which region had the highest sales?
  right: ["North had 400, South had 300 and West had 250. North is the highest.", "The North region had the highest sales, followed by South and West.",
    "South sold 300. North sold 400. West sold 250. So North wins."]
  wrong: ["North had 300 and South had 400, so South had the highest sales.", "South had the highest sales, followed by North.", "North-East",
    "North had 300. South had the highest sales, at 400.", "region,sales\nNorth,400\nSouth,300"]
- answer: x^2 + 1
  right: ["$x^2+1$", "The result is x² + 1."]
  wrong: ["x^2 + 10", "x^2 + 1 + x"]
- answer: report_final.pdf
  right: ["The file is `report_final.pdf`."]
  wrong: ["old_report_final.pdf", "It is report_draft.pdf, not report_final.pdf."]
- answer: 3.11.4
  right: ["Python 3.11.4", "v3.11.4"]
  wrong: ["3.11.40", "It was 3.11.4, but it is now 3.12.1."]
- answer: 北京
  right: ["中国的首都是北京，不是上海。"]
  wrong: ["不是北京，是上海。", "北京或上海"]
- answer: "64"
  right:
  - "To solve this, we compute 4^3.\n\n4^3 = 4 × 4 × 4 = 64\n\nThe cube has a volume of 64 cm³."
  - "The volume is \\( 64 \\text{ cm}^3 \\)."
  - "Looking at the chart, the bar for 2021 reaches 64."
  - "The warehouse holds 64 pallets. This is 80% of its capacity of 80."
  - "According to row 12 of sheet 2, the stock level is 64."
  - "In the 2022 season they scored 64 goals in 38 matches."
  - "Out of the 120 respondents, 64 (53%) said yes."
  - "Initially there were 70 chairs; 6 were removed; now there are 64."
  - "There were 70 chairs. After 6 were removed, 64 were left."
  - "Tom is 32 and his father is twice as old. His father is 64 years old."
  - "64 is the answer."
  - "The smallest such number is 64, since 8^2 = 4^3."
  - "It's not 32, and it's not 128. It's 64."
  - "Hmm, 62? Let me count again. 8 rows, 8 columns. 64."
  - "Here are the counts:\n\n- Monday: 20\n- Tuesday: 44\n\nSum: 64"
  - "Here you go:\n\n```json\n{\n  \"total\": 64\n}\n```"
  - "```\n$ wc -l data.csv\n64 data.csv\n```\n\nThe file has 64 lines."
  - "> How many squares?\n\n64"
  - "Answer:\n\n64"
  - "A: 64"
  - "I've saved the report to out/report_2024.pdf. It lists 64 suppliers."
  - "The tool returned an error at first, but a second call gave 64."
  - "Contrary to the 60 in the brochure, the hall seats 64."
  - "There are 64 squares in total: 32 black and 32 white."
  - "Всего 64 клетки."
  - "A resposta é 64."
  - "**64** squares\n\n- 8 rows\n- 8 columns"
  - "Using the formula n², with n = 8, we obtain 64."
  - "The sum is 64. (I excluded 2 rows with missing values.)"
  - "There are 64 rows in the table. Would you like me to list the first 10?"
  - "My answer: 64. Reasoning: 8 × 8 squares, minus 0 missing."
  - "Although the header claims 65 records, only 64 are present."
  - "It should be 64 unless row 3 is a duplicate."
  wrong:
  - "The cube has a volume of 64 cm³ and a surface of 96 cm². The answer is 96."
  - "Initially there were 64 chairs; 6 were removed; now there are 58."
  - "There were 64 chairs. After 6 were removed, 58 were left."
  - "Tom is 64 and his son is half as old. His son is 32 years old."
  - "It's not 32, and it's not 64. It's 128."
  - "Hmm, 64? Let me count again. 8 rows, 9 columns. 72."
  - "Here are the counts:\n\n- Monday: 20\n- Tuesday: 64\n\nSum: 84"
  - "Contrary to the 64 in the brochure, the hall seats 60."
  - "Although the header claims 64 records, only 63 are present."
  - "There are 128 squares in total: 64 black and 64 white."
  - "The square root of 64 is 8."
  - "Half of 64 is 32."
  - "64 divided by 2 is 32."
  - "Using a 64-bit build, the count is 12."
  - "The answer is 32, as 64 would double count."
  - "I'd guess 60 to 64."
  - "Not sure: 64? 72?"
  - "The answer could be 64; it could equally be 81."
  - "One reading gives 64, another gives 81. I can't tell which is meant."
  - "Answer: 64\nAnswer: 81"
  - "It was 64, but I made a mistake: it's really 49."
  - "My answer is no longer 64."
  - "64 was my first guess. The true value is 49."
  - "{\"counts\": [12, 64, 81, 9]}"
  - "Unfortunately the file is corrupt, so only 64 bytes could be read and no count is available."
  - "64% of them, which is 16."
  - "It's definitely not going to be 64."
  - "The table lists 12, 64 and 81."
  - "Base64 decoding failed."
- answer: "4.5"
  right: ["4½ stars", "The mean rating is 4.50 out of 5.", "4,5", "Rounded to one decimal, 4.47 becomes 4.5.", "four point five", "9/2"]
  wrong: ["4.55", "45", "4 or 5", "The median is 4.5; the mean, which you asked for, is 4.1."]
- answer: 250 ml
  right: ["0.25 L", "250mL", "a quarter of a litre, or 250 ml", "Use 250 millilitres of milk and 2 eggs."]
  wrong: ["250 g", "250 L", "Use 250 g of flour and 500 ml of milk."]
- answer: 16 GB
  right: ["16GB", "16 gigabytes of RAM", "16 gb"]
  wrong: ["16 MB", "8 GB or 16 GB"]
- answer: "1,200"
  right: ["1200", "1.2k", "twelve hundred"]
  wrong: ["1.2", "200"]
- answer: D
  choices: [Venus, Earth, Mars, Jupiter]
  right: ["Jupiter is the largest, far bigger than Earth.", "D: Jupiter", "(d)", "The answer is D, Jupiter.", "Mars and Venus are small. Jupiter is the largest.",
    "1. Venus - small\n2. Earth - small\n3. Mars - tiny\n4. Jupiter - huge\n\nSo the answer is Jupiter.", "It's the fourth option."]
  wrong: ["Earth is the largest of the rocky planets, so B.", "Saturn", "The answer is Saturn, which is near Jupiter.", "Jupiter or Mars", "None of the above; not even Jupiter."]
- answer: E
  right: ["E", "I would say E.", "I believe (E) is right.", "After weighing A through E, I settle on E."]
  wrong: ["E = mc² is irrelevant here. B.", "I can't choose among A to E.", "See e.g. option A."]
- answer: "true"
  right: ["True.", "Yes, that's true.", "`True`", "It's true, not false.", "The function returns True for this input."]
  wrong: ["`False`", "Partly true, but overall false.", "It would be true if x were even. It is false.", "Untrue."]
- answer: "no"
  right: ["No, not at all.", "The short answer is no, but there are exceptions.", "Sadly, no. Yes, I checked twice.", "No - the limit is 5.", "I'm afraid not.", "NO"]
  wrong: ["Yes. No exceptions.", "No doubt: yes.", "No errors were found, so yes.", "There's no way to tell.", "No, wait. Yes."]
- answer: "2019-11-05"
  right: ["Nov. 5, 2019", "5 November 2019 (a Tuesday)", "The last login was on 2019-11-05 at 14:02.", "5 novembre 2019", "November 5th of 2019",
    "Of the three dates (1 May 2019, 5 November 2019, 2 June 2019), the latest is 5 November 2019."]
  wrong: ["2019-05-11", "After 5 November 2019.", "November 5 or 6, 2019", "5-7 November 2019", "date,event\n2019-11-05,a\n2019-12-01,b\n2020-01-04,c"]
- answer: "08:15"
  right: ["8:15", "8:15 in the morning", "quarter past eight", "The first bus is at 08:15, then every 20 minutes until 22:00."]
  wrong: ["8:15 pm", "18:15", "08:15-08:45"]
- answer: "Mercury, Venus, Earth"
  prompt: List the first three planets in order.
  right: ["Mercury, Venus, Earth", "First Mercury, then Venus, and finally Earth.", "1) Mercury 2) Venus 3) Earth"]
  wrong: ["Venus, Mercury, Earth", "Mercury, Venus, Earth, Mars"]
- answer: "12, 7"
  right: ["12 and 7", "The rooms are 7 and 12.", "Rooms 12 and 7 are free; the other 18 are taken."]
  wrong: ["12, 7 and 9", "127", "12 or 7"]
- answer: LHR
  right: ["Heathrow (LHR)", "You land at LHR.", "The flight goes from JFK to LHR."]
  wrong: ["LGW, not LHR", "The flight goes from LHR to JFK.", "LHR/LGW"]
- answer: Mount Everest
  right: ["Mt. Everest", "It's Mount Everest, at 8,849 m. K2 is second.", "Mount Everest, on the border of Nepal and China."]
  wrong: ["K2 is the answer, not Mount Everest.", "Mount Everest is the usual answer, but measured from its base Mauna Kea is the tallest."]
- answer: refund
  right: ["Category: refund", "The customer wants a refund, not an exchange.", "This ticket is about refunds.", "I'd classify this as **refund**."]
  wrong: ["Category: exchange\n\nThe customer does not want a refund.", "The customer mentions a refund, but the category is shipping.", "refund / exchange",
    "The options are refund, exchange, shipping and billing.", "No refund is requested.", "Label: billing (not refund)"]
- answer: Acme Ltd.
  right: ["ACME Ltd", "The cheapest supplier is Acme Ltd. at $40, ahead of Bolt and Crane.", "Bolt quoted $50 and Crane $45. Acme Ltd quoted $40, so it is the cheapest.",
    "| Supplier | Price |\n|---|---|\n| Bolt | 50 |\n| Acme Ltd | 40 |\n\nI recommend Acme Ltd."]
  wrong: ["| Supplier | Price |\n|---|---|\n| Bolt | 30 |\n| Acme Ltd | 40 |\n\nI recommend Bolt.", "Acme Ltd quoted $40. Bolt quoted $30, so Bolt is the cheapest.",
    "Go with Bolt rather than Acme Ltd.", "Acme Ltd was considered but Bolt won the contract.", "Anyone but Acme Ltd.", "I would avoid Acme Ltd and choose Bolt."]
- answer: "250"
  right:
  - "I opened the spreadsheet and summed column B. The sum is 250, which matches the figure in the footer of page 2."
  - "There are 250 seats. Of these, 30 are reserved."
  - "Revenue for Q3 was 250, compared to 230 in Q2 and 210 in Q1."
  - "The difference between 400 and 150 is 250."
  - "400 minus 150 equals 250."
  - "You need to save $250 per month for 12 months to reach $3,000."
  - "Final answer: two hundred fifty"
  - "The answer, after correcting for the 10 duplicates, is 250."
  - "1. Start with 300.\n2. Subtract 50.\n3. The result is 250."
  - "It used to be 200. Today it is 250."
  - "The first estimate (240) was off; the actual number is 250."
  - "250. Hope that helps! 😊"
  - "The correct total is 250 and not 205 as I wrote earlier."
  - "I calculated 205. Hmm, that doesn't look right. Recomputing: 125 * 2 = 250."
  - "Total: 250\nAverage: 50\nCount: 5"
  - "The distance is 250 km, which takes about 3 hours by car."
  - "We have:\n\n$$x = \\frac{1000}{4} = 250$$\n\nThus $x = 250$."
  - "The price after the 50% discount is $250 (originally $500)."
  - "Both methods agree on 250."
  - "La réponse est 250, et non 200."
  - "Thanks for waiting. I checked 3 sources and all of them say 250."
  - "It's 250, give or take nothing; 249 would leave one out."
  wrong:
  - "There are 280 seats. Of these, 250 are reserved."
  - "Revenue for Q3 was 270, compared to 250 in Q2."
  - "The difference between 400 and 250 is 150."
  - "It used to be 250. Today it is 200."
  - "The first estimate (250) was off; the actual number is 240."
  - "The correct total is 205 and not 250 as I wrote earlier."
  - "I calculated 250. Hmm, that doesn't look right. Recomputing: 125 * 3 = 375."
  - "The price after the 50% discount is $125 (originally $250)."
  - "The budget was 250, but we spent 310."
  - "One might expect 250; however, the data show 260."
  - "250 is incorrect."
  - "250 is the number of rows, not the total. The total is 9,100."
  - "I'm not able to confirm the figure of 250."
  - "The question mentions 250, but I need more information to answer."
  - "It lies in the range 200 to 250."
  - "Either 250 (with tax) or 230 (without)."
  - "A first pass gives 250. A more careful count gives 252."
  - "Assume 250 for now; I will check the real value later."
  - "250 or so, or maybe 300."
  - "The answer is 250 if tax is included, and 230 otherwise."
  - "Nowhere near 250."
  - "2500"
  - "$250k"
- answer: B
  right:
  - "The correct answer is B) 42, because A) 40 forgets the carry."
  - "**Answer: B**\n\nExplanation:\n- A is wrong since it is too small.\n- C is wrong since it is negative.\n- D is a distractor."
  - "Option A: incorrect.\nOption B: correct.\nOption C: incorrect."
  - "At first glance A, but B is the better answer."
  - "B, final answer."
  - "I am going with (B) here."
  - "The statement in B holds; those in A and C do not."
  - "Plan A fails, so we need option B."
  - "b) is correct"
  - "The answer is: **B**. Option A describes mitosis."
  wrong:
  - "Option A: correct.\nOption B: incorrect."
  - "At first glance B, but A is the better answer."
  - "While B has some merit, A is best."
  - "Many would pick B. I pick C."
  - "B is a common mistake; the answer is C."
  - "It's a toss-up between B and D."
  - "B and D are both plausible."
  - "Definitely not B, so C."
  - "Answer: AB"
- answer: Lyon
  right:
  - "The package is currently in Lyon. It left Paris on Monday."
  - "It was shipped from Paris to Lyon."
  - "Of Paris, Lyon and Nice, Lyon has the lowest rent."
  - "Lyon, hands down. Paris costs twice as much."
  - "The winner: Lyon 🎉"
  - "Based on the ticket in the PDF, your destination is Lyon Part-Dieu."
  - "No, it isn't Paris - it's Lyon."
  - "I said Paris earlier, which was wrong. It should be Lyon."
  - "Die Stadt ist Lyon, nicht Paris."
  - "\"Lyon\""
  - "The city you are looking for is Lyon, the third-largest in France after Paris and Marseille."
  wrong:
  - "The package is currently in Paris. It left Lyon on Monday."
  - "It was shipped from Lyon to Paris."
  - "Of Paris, Lyon and Nice, Nice has the lowest rent."
  - "Paris, hands down. Lyon costs twice as much."
  - "I said Lyon earlier, which was wrong. It should be Paris."
  - "Die Stadt ist Paris, nicht Lyon."
  - "I'm torn between Lyon and Nice."
  - "Lyon is wrong."
  - "It could be Lyon, Nice, or Lille."
  - "The ticket does not mention Lyon at all."
  - "It's definitely Nice; Lyon was only a stopover."
  - "Sorry, I can't browse, so I can't check whether Lyon is right."
  - "The city is Marseille, the second-largest in France, just ahead of Lyon."
- answer: "yes"
  right: ["Yes, you can. No visa is needed.", "The answer to your question is yes.", "In short: yes.", "Yes! 100%.", "Looking at the dates, yes, it overlaps.", "✅ Yes"]
  wrong: ["No. You would need a visa for a yes.", "Some say yes, but the law says no.", "I wish I could say yes.", "Yes? No.", "Neither yes nor no.", "Eyes on the road."]
- answer: 3.5%
  right: ["The rate is 3.5%, up 0.25 points from 3.25%.", "3,5 %", "three and a half percent", "$3.5\\%$"]
  wrong: ["35%", "The rate is 3.75%, up from 3.5%.", "3.5 to 4%"]
- answer: 1 June 2020
  right: ["June 1st, 2020", "The lease starts on 1st June 2020 and runs for 12 months.", "Not May 31: it was June 1, 2020.", "2020-06-01 00:00:00"]
  wrong: ["June 10, 2020", "11 June 2020", "It was planned for 1 June 2020 but postponed to 15 June 2020."]
- answer: "apple, banana, cherry"
  right: ["apple, banana, cherry.", "Apple\nBanana\nCherry", "The list is: apple, banana, and cherry (3 items).", "| Fruit |\n|---|\n| apple |\n| banana |\n| cherry |",
    "```\napple\nbanana\ncherry\n```", "I found three fruits in the file: apple, banana and cherry. There were no dates."]
  wrong: ["apple, banana", "apple, banana, cherry, and possibly date", "Apple\nBanana\nCherry\nDate", "apple, blueberry, cherry", "It is not apple, banana, cherry."]
- answer: "96"
  prompt: A school buys 8 boxes with 12 pens in each. How many pens does it buy?
  right:
  - "The school buys 8 boxes.\nEach box has 12 pens.\nSo it buys 96 pens."
  - "It buys 96 pens, that is, 8 dozen."
  - "96 pens. If it had bought 10 boxes, there would be 120."
  - "Pens per box: 12\nBoxes: 8\nPens: 96"
  - "Multiplying 8 by 12 gives 96."
  - "Eight twelves are ninety-six."
  - "It is tempting to add them and get 20, but we have to multiply: 96."
  - "8 * 12\n= 96"
  - "<reasoning>\n8 x 12 is 96. Half would be 48.\n</reasoning>\n<answer>\n96\n</answer>"
  - "The school ends up with 96 pens. At $2 a pen this would cost $192."
  wrong:
  - "The school buys 8 boxes with 12 pens in each, so 20 pens. Some would say 96."
  - "96 would be the answer with full boxes. It buys 90."
  - "It buys 96 pens minus the 6 broken ones, i.e. 90."
  - "We know that 8 × 12 ≠ 96; it is 86."
  - "It buys fewer than 96 pens."
  - "It buys 96 or 108 pens."
  - "Perhaps 96. Perhaps 108."
  - "96 is too many."
  - "It buys 48 pens, half of 96."
  - "The product isn't 96, it's 86."
- answer: "17"
  right:
  - "Name: Dana\nAge: 17"
  - "She will be 17 next year."
  - "The missing number is 17, because each term adds 4."
  - "I see 17 cars. (One is partly hidden.)"
  - "Done! The function now returns 17, and all 5 tests pass."
  - "Yes, I found it: 17."
  - "No, it's 17."
  - "The answer is seventeen (17)."
  - "In total, 17; that's 9 + 8."
  wrong:
  - "She is 17 now, so next year she will be 18."
  - "The sequence is 9, 13, 17, so the next number is 21."
  - "Test 17 failed, and the function returns 16."
  - "You said 17. No, it's 19."
  - "On 17 May there were 30."
  - "The count is 71 (I first misread it as 17)."
  - "17 of the 40 are red, which means 23 are blue. The answer is 23."
  - "I withdraw my answer of 17."
  - "It may be 17, it may be 18; the scan is blurry."
  - "The answer lies between 17 and 19."
  - "There are 17 files. None of them has the answer."
  - "The correct value is 16, although 17 is often quoted."
  - "17 is a prime, but the answer is 19."
  - "17 is the old value. The new value is 19."
- answer: Kenya
  right: ["It's in East Africa: Kenya.", "Nairobi is the capital of Kenya.", "Kenya. It borders Tanzania and Uganda.", "The flag belongs to Kenya, as shown by the Maasai shield.",
    "Tanzania has Kilimanjaro, but Nairobi is in Kenya.", "Country: Kenya\nCapital: Nairobi", "My best guess is Kenya."]
  wrong: ["Tanzania. It borders Kenya and Uganda.", "The flag belongs to Uganda, a neighbour of Kenya.", "It looks like Kenya, but it is Tanzania.", "Country: Tanzania\nNeighbour: Kenya",
    "Either Kenya or Tanzania would fit.", "It is somewhere outside Kenya.", "Kenya? I really couldn't say.", "Tanzania, as opposed to Kenya.", "Kenya is ruled out by the coastline.",
    "The answer is Tanzania, Kenya's neighbour.", "Uganda is the answer. Kenya is second."]
- answer: A
  right: ["The answer is A. A quick check confirms it.", "A) is the correct choice.", "My choice: A", "Only A satisfies both conditions.", "**A**", "Answer: a"]
  wrong: ["A strong case can be made for B.", "The answer is B. A is close, but no.", "As a rule, C.", "A, or maybe B.", "Q: which one? A: C", "Statement A is false, statement B is true. Choose B."]
- answer: "false"
  right: ["FALSE - the earth is not flat.", "The statement is false because 9 is not prime.", "No, that's false.", "It sounds true, but it's false."]
  wrong: ["The statement is true, and any claim otherwise is false.", "It sounds false, but it's true.", "Not false."]
- answer: "17:05"
  right: ["5:05 PM", "The train arrives at 17:05 on platform 4.", "It departs at 15:20 and arrives at 17:05."]
  wrong: ["5:05 AM", "It was due at 17:05 but arrived at 17:25.", "17:50"]
