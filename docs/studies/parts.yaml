# Which part of langgraph earns its lead on SmolLM3-3B? The tasks are of the kind on which it led react in a pilot on
# other subjects. Replanning, review and compaction never acted there, so they stay off, and the other three parts are
# switched off in turn. react shows the lead itself.
# Main comparison: the whole harness against the one without planning.
# With 75 tasks in 60 clusters, it finds 15 points four times in five if a task's difference has a standard deviation of
# up to 38 points, and a subject's two tasks are unrelated. That allows for the four comparisons with the whole harness.
tasks: briefs,notes=none,seed=3,instances=2
limit: 75
harness:
  - {name: langgraph, replanning: false, review: false, compaction: false, as: langgraph}
  - react
ablate: langgraph
baseline: langgraph
model: local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 5
