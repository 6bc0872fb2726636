tasks: tasks.yaml
harness:
  - react
  - langgraph
  - feedback,mode=retry,rounds=2,as=retry
  - feedback,inner=langgraph,rounds=2,as=told
baseline: react
max-model-calls: 12
