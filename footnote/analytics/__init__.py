"""What people ask, where the bot fails, and the weekly digest of both."""
