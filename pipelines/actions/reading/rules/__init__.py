"""The phrasings of each request, as patterns over the output of `plain`.

A request is told from a question for the documents by whose case it is ("my order", not "an
order") and by what it asks for (a state, not a method or a policy). The word `xref` stands for a
serial or an id.
"""
