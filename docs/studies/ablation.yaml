# Which part of langgraph earns its lead on SmolLM3-3B? Replanning and compaction cannot act in five calls on such
# short prompts, so they stay off, and the other four parts are switched off in turn. react shows the lead itself.
# Main comparison: the whole harness against the one without planning.
# With 60 clusters, it finds 15 points four times in five if a task's difference has a standard deviation of up to 34
# points. That allows for the five comparisons with the whole harness.
tasks: briefs
harness:
  - {name: langgraph, replanning: false, compaction: false, as: langgraph}
  - react
ablate: langgraph
baseline: langgraph
model: local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 5
