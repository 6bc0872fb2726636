# Does being told the failed checkpoints add to a second attempt? Both arms share their first round.
tasks: workflows,level=easy,seed=11
harness:
  - {name: feedback, inner: langgraph, turns: 7, rounds: 2, mode: retry, as: retry}
  - {name: feedback, inner: langgraph, turns: 7, rounds: 2, mode: checkpoint, as: checkpoint}
baseline: retry
model: local/HuggingFaceTB/SmolLM3-3B,max_tokens=300,as=SmolLM3-3B
max-model-calls: 14
timeout: 7200  # So that only the calls limit a trial, even on one slow core.
