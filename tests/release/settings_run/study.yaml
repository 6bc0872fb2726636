tasks: tasks.yaml
only: sum,hedge,long,offered,page,word,last
harness:
  - react
  - agents.py:careful,advice=Check twice.,as=careful
  - {name: feedback, inner: "agents.py:careful", rounds: 2, as: told}
baseline: react
repeats: 2
max-model-calls: 5
answer-rule: strict
threshold: 8.5
without-tool: [Solver]
user-turns: 1
