# Is it the model, or the harness?
tasks: errands
harness: [react, langgraph]
model:
  - local/HuggingFaceTB/SmolLM2-1.7B-Instruct,max_tokens=300,as=SmolLM2-1.7B
  - local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 5
