"""Working out what a message asks for, locally and from its words alone."""
