"""The dashboard's own tables: logins and the audit log."""
