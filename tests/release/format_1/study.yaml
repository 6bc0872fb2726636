tasks: tasks.yaml
harness:
  - agents.py:plain,as=plain
  - agents.py:plain,max-model-calls=1,as=short
  - {name: "agents.py:looping", inner: "agents.py:plain", as: looping}
baseline: plain
