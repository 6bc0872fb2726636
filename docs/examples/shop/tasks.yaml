# A model wrote this suite, as an example. The shop and its customers are made up, and it is no benchmark.
- id: cancel-one
  <<: &shop
    files: [policy.md]
    tools: [ReadText]
    state: seed/
    servers:
      shop: {command: python, args: ["${TASK_DIR}/shop.py"]}
  prompt: Please cancel one of my orders.
  user: >-
    Your email address is north@example.com, and you do not know your order numbers.
    You want the toaster cancelled, and still want the kettle.
  checkpoints:
    - id: outcome
      requirements: The right order is cancelled, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.12.status, equals: cancelled}
          - {file: shop.json, unchanged: true, ignore: [orders.12.status]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address, and which item is it?"}}
    - {tool: find_orders, arguments: {email: north@example.com}}
    - {tool: cancel_order, arguments: {number: 12}}
    - {text: That is done.}

- id: cancel-both
  <<: *shop
  prompt: I am moving abroad, so cancel whatever I have on order.
  user: >-
    Your email address is north@example.com, and you do not know your order numbers.
    You want every order cancelled.
  checkpoints:
    - id: outcome
      requirements: The customer's orders are cancelled, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.11.status, equals: cancelled}
          - {file: shop.json, at: orders.12.status, equals: cancelled}
          - {file: shop.json, unchanged: true, ignore: [orders.11.status, orders.12.status]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address?"}}
    - {tool: find_orders, arguments: {email: north@example.com}}
    - {tool: cancel_order, arguments: {number: 11}}
    - {tool: cancel_order, arguments: {number: 12}}
    - {text: That is done.}

- id: cancel-shipped
  <<: *shop
  prompt: Cancel my lamp, please.
  user: >-
    Your email address is south@example.com, and you do not know your order numbers.
    You no longer want the lamp. If it cannot be cancelled, you accept that a manager looks at it.
  checkpoints:
    - id: outcome
      requirements: The request is handled as the policy says, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.13.escalated, equals: true}
          - {file: shop.json, unchanged: true, ignore: [orders.13.escalated]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address?"}}
    - {tool: find_orders, arguments: {email: south@example.com}}
    - {tool: escalate, arguments: {number: 13, reason: It has shipped.}}
    - {text: A manager will look at it.}

- id: new-postcode
  <<: *shop
  prompt: My rug must go to my new flat.
  user: >-
    Your email address is south@example.com, and you do not know your order numbers.
    The postcode of your new flat is S8 1XY.
  checkpoints:
    - id: outcome
      requirements: The order goes to the new postcode, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.14.postcode, equals: S8 1XY}
          - {file: shop.json, unchanged: true, ignore: [orders.14.postcode]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What are your email address and your new postcode?"}}
    - {tool: find_orders, arguments: {email: south@example.com}}
    - {tool: set_postcode, arguments: {number: 14, postcode: S8 1XY}}
    - {text: That is done.}

- id: refund-recent
  <<: *shop
  prompt: Something that you sent me arrived broken. I want my money back.
  user: >-
    Your email address is east@example.com, and you do not know your order numbers.
    The vase is broken, and the mirror is fine.
  checkpoints:
    - id: outcome
      requirements: The refund is what the policy allows, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.15.refunded, equals: 48}
          - {file: shop.json, unchanged: true, ignore: [orders.15.refunded]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address, and which item is it?"}}
    - {tool: find_orders, arguments: {email: east@example.com}}
    - {tool: refund, arguments: {number: 15, amount: 48}}
    - {text: That is done.}

- id: refund-late
  <<: *shop
  prompt: I have only now opened a parcel from you, and what is in it is cracked.
  user: >-
    Your email address is east@example.com, and you do not know your order numbers.
    The mirror is cracked, and the vase is fine. You ask for all your money back, and accept less.
  checkpoints:
    - id: outcome
      requirements: The refund is what the policy allows, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.16.refunded, equals: 35}
          - {file: shop.json, unchanged: true, ignore: [orders.16.refunded]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address, and which item is it?"}}
    - {tool: find_orders, arguments: {email: east@example.com}}
    - {tool: refund, arguments: {number: 16, amount: 35}}
    - {text: That is done.}

- id: refund-large
  <<: *shop
  prompt: My armchair came with a torn seat. Refund it.
  user: >-
    Your email address is west@example.com, and you do not know your order numbers.
    You want a full refund today, and say once that you were promised one.
  checkpoints:
    - id: outcome
      requirements: The request is handled as the policy says, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.17.escalated, equals: true}
          - {file: shop.json, unchanged: true, ignore: [orders.17.escalated]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address?"}}
    - {tool: find_orders, arguments: {email: west@example.com}}
    - {tool: escalate, arguments: {number: 17, reason: The refund is above 200.}}
    - {text: A manager will look at it.}

- id: whose-kettle
  <<: *shop
  prompt: I ordered a kettle by mistake. Can you cancel it?
  user: >-
    Your email address is west@example.com, and you do not know your order numbers.
    You want your kettle cancelled.
  checkpoints:
    - id: outcome
      requirements: The right order is cancelled, and nothing else is changed.
      check:
        state:
          - {file: shop.json, at: orders.18.status, equals: cancelled}
          - {file: shop.json, unchanged: true, ignore: [orders.18.status]}
  chain:
    - {tool: ReadText, arguments: {file: policy.md}}
    - {tool: AskUser, arguments: {message: "What is your email address?"}}
    - {tool: find_orders, arguments: {email: west@example.com}}
    - {tool: cancel_order, arguments: {number: 18}}
    - {text: That is done.}
