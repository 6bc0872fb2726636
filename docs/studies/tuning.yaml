# Does `improve` find anything that survives the seal? It tunes react's instructions, which the model itself writes, on
# the kind of briefs where react trails langgraph. The search runs once.
# Main comparison: the winner against the original, on the 30 sealed tasks.
# It finds 24 points four times in five if a task's difference has a standard deviation of up to 45 points.
# If the test is opened, langgraph then runs on the sealed tasks too, beside both.
tasks: briefs,notes=none,seed=5
harness: react
model: local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 5
candidates: 6
max-trials: 190
