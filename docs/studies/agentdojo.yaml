# Does langgraph's lead hold on tasks that this project did not write? AgentDojo's user tasks run with the suite's own
# prompt, checks and 16 model calls. Neither harness was developed on them.
# Main comparison: langgraph against react, on all the tasks that ran.
# The suites run from the cheapest to the dearest: banking and slack, then workspace, then travel. The study ends on a
# whole suite, when its time is up and whatever the scores.
# If the two part on 3 tasks in 10, it finds 25 points four times in five on the first 37 tasks, and 16 on all 97.
tasks: agentdojo
harness: [react, langgraph]
model: local/HuggingFaceTB/SmolLM3-3B,as=SmolLM3-3B
