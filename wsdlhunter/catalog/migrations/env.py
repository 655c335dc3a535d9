"""Alembic's entry point. The caller holds the transaction and the lock."""

from alembic import context

from wsdlhunter.catalog.migrate import REVISION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=REVISION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
