"""Runs on the connection, and in the transaction, that `Database.migrate` hands over."""

from alembic import context

from eroute.store.tables import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
