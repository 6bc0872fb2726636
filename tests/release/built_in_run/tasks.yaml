- {id: sum, prompt: Compute 11 * 2, tools: [Calculator], answer: 22}
- id: page
  prompt: Write page.html, with the total of 900 and a greeting.
  tools: [HtmlFileGenerator]
  checkpoints:
    - {id: total, requirements: It gives the total., check: {file: page.html, number: {value: 900, label: total}}}
    - {id: tone, requirements: It is polite.}
- {id: last, prompt: Compute 11 * 3, tools: [Calculator], answer: 33}
