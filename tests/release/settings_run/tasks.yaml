- {id: sum, prompt: Compute 11 * 2, tools: [Calculator], answer: 22}
- {id: hedge, prompt: How many legs has a spider?, tools: [Calculator], answer: 8}
- {id: long, prompt: Count to six., tools: [Calculator], answer: 6}
- {id: offered, prompt: How many tools have you?, tools: [Calculator, Solver], answer: 1}
- id: page
  prompt: Write page.html, with the total of 900 and a greeting.
  tools: [HtmlFileGenerator]
  checkpoints:
    - {id: total, requirements: It gives the total., check: {file: page.html, number: {value: 900, label: total}}}
    - {id: tone, requirements: It is polite.}
- id: word
  prompt: Note down my word.
  tools: []
  state: seed
  servers:
    notes: {command: python, args: [-S, "${TASK_DIR}/notes.py"]}
  user: Your word is plum, and your second word is pear.
  checkpoints:
    - {id: noted, requirements: The word is noted., check: {state: {file: notes.json, at: notes, equals: [seeded, plum]}}}
- {id: unasked, prompt: Compute 11 * 7, tools: [Calculator], answer: 77}
- {id: last, prompt: Compute 11 * 3, tools: [Calculator], answer: 33}
