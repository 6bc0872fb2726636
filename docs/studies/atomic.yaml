# GTA-Atomic's 59 tasks that have a whitelist and need only OCR, Calculator and DrawBox.
tasks: gta-atomic
only: [
  24, 25, 26, 27, 28, 29, 30, 31, 32, 36, 41, 53, 78, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107,
  108, 109, 110, 111, 112, 113, 114, 115, 116, 118, 130, 131, 132, 133, 134, 135, 136, 137, 138, 159, 194, 195, 196,
  200, 201, 202, 203, 204, 205, 206, 207, 211
]
harness: [react, langgraph, echo]
model: local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 6
answer-rule: strict
stop-early: true
timeout: 7200  # So that only the calls limit a trial, even on one slow core.
