"""Whether an answer or a document states a value. Every text given to these modules is already `plain`.

A text is read freely, in any usual spelling. `literal=True` keeps to the fewer spellings of the corrected and strict
rules, which published figures rest on.
"""
