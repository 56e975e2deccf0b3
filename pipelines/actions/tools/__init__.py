"""The built-in tools. Local intents and the model both run these same functions."""
