"""What Alembic runs. `crible.ledger.schema` hands it a connection, in a transaction."""

from alembic import context

from crible.ledger.schema import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
