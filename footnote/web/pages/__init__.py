"""Each page reads what its template shows, and each form makes one change."""
