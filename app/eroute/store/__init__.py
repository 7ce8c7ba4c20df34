"""Tables, transactions and the audit chain."""
