"""Acting on a request: intents, tools, business records and the manners around them."""
