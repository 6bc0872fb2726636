# What does feedback add to a second attempt? All four arms share their first round, and one leaf in four is hidden.
# Main comparison: checkpoint against retry, on all four leaves.
# With 48 clusters, it finds 15 points four times in five if a task's difference has a standard deviation of up to 32
# points. That allows for the three comparisons with retry.
tasks: briefs,seed=2
limit: 48
harness:
  - {name: feedback, turns: 3, rounds: 2, mode: retry, as: retry}
  - {name: feedback, turns: 3, rounds: 2, mode: coarse, reveal: 0.75, as: coarse}
  - {name: feedback, turns: 3, rounds: 2, mode: checkpoint, reveal: 0.75, as: checkpoint}
  - {name: feedback, turns: 3, rounds: 2, mode: self, as: self}
baseline: retry
model: local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 8
