# gta-harness compare --config docs/examples/feedback-study.yaml
#
# Every arm starts from the same first round of langgraph, so the arms differ only in what the agent is told next.
# These settings suit a small model on a CPU. For a capable one, add flags such as:
#   --model anthropic/claude-sonnet-5-5 --tasks workflows,instances=5 --max-model-calls 100
# and raise or remove turns.
tasks: workflows,level=easy,seed=7
model: local/HuggingFaceTB/SmolLM2-1.7B-Instruct,max_tokens=400,as=SmolLM2-1.7B
max-model-calls: 16
harness:
  - {name: feedback, inner: langgraph, turns: 7, rounds: 1, mode: retry, as: none}
  - {name: feedback, inner: langgraph, turns: 7, rounds: 2, mode: retry, as: retry}
  - {name: feedback, inner: langgraph, turns: 7, rounds: 2, mode: coarse, as: coarse}
  - {name: feedback, inner: langgraph, turns: 7, rounds: 2, mode: checkpoint, reveal: 0.5, as: checkpoint}
  - {name: feedback, inner: langgraph, turns: 7, rounds: 2, mode: self, as: self}
baseline: retry
