"""Who may use the dashboard, and for what: logins, single sign-on, roles and request checks."""
