"""Where documents come from. `listing` says what a kind of source is, and `kinds` names them."""
