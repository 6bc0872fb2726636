- id: 1
  prompt: Compute 11 * 2
  tools: [Calculator]
  answer: 22
  scenario: Sums
  chain:
    - {tool: Calculator, arguments: {expression: 11 * 2}, text: 22}
    - {text: It is 22.}
- id: note
  prompt: Compute 30 * 30 and write it to note.md as the total.
  files: [prices.csv]
  tools: [Calculator]
  cluster: notes
  checkpoints:
    - id: content
      requirements: The note is right.
      weight: 3
      sub_tasks:
        - {id: total, requirements: It gives the total., check: {file: note.md, number: {value: 900, label: total}}}
        - {id: signed, requirements: It is signed., check: {file: note.md, text: [[signed, regards]]}}
    - {id: tone, requirements: It is polite.}
- id: last
  prompt: Compute 11 * 3
  tools: [Calculator]
  answer: {whitelist: [[33, thirty-three]], blacklist: [34]}
