# Which parts of langgraph earn its score? A part that never acts costs no call, so all six are switched off in turn.
tasks: errands
harness: [langgraph]
ablate: langgraph
model: local/HuggingFaceTB/SmolLM2-1.7B-Instruct,max_tokens=300,as=SmolLM2-1.7B
max-model-calls: 5
