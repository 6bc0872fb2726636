# Eight small tasks for a first run. They and their files are model-written.
# Where the answer stands in a file, the blacklist holds words of that file which an answer has no cause to
# quote, so that pasting a tool's whole output earns nothing.

- id: printing
  prompt: A print shop charges $0.135 for each page. What do 2840 pages cost?
  tools: [Calculator]
  answer:
    whitelist: [["383.4", "383.40", "383.40000000000003"]]  # The last is what floating point makes of it.

- id: receipt
  prompt: How much did I pay in total, according to this receipt?
  files: [receipt.png]
  tools: [OCR]
  answer:
    whitelist: [["27.43"]]
    blacklist: [["Please come again"]]

- id: ferry
  prompt: When does the last ferry leave on Sundays, according to this sign?
  files: [ferry.png]
  tools: [OCR]
  answer:
    whitelist: [["18:25", "6:25", "6:25pm"]]
    blacklist: [["Enquiries: 555-0142"]]

- id: parking
  prompt: Here is the sign at the car park. What will I pay for 7 hours?
  files: [parking.png]
  tools: [OCR, Calculator]
  answer: "16.45"

- id: stock
  prompt: How many desk lamps do we have in stock?
  files: [stock.csv]
  tools: [ReadCSV]
  answer:
    whitelist: [["137"]]
    blacklist: [["notebook,482"]]

- id: rainfall
  prompt: How many millimetres of rain fell in total over the months in this table?
  files: [rainfall.csv]
  tools: [ReadCSV, Calculator]
  answer:
    whitelist: [["263.9", "263.90000000000003"]]

- id: booking
  prompt: Which room did the hotel give me?
  files: [booking.pdf]
  tools: [ReadPDF]
  answer:
    whitelist: [["614"]]
    blacklist: [["Thank you for your booking"]]

- id: lease
  prompt: How much rent will I pay over the whole term of this lease?
  files: [lease.pdf]
  tools: [ReadPDF, Calculator]
  answer:
    whitelist: [["21330", "21,330"]]
