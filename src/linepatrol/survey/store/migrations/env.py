"""Alembic's entry point: migrate on the connection that `store.opening` hands over."""

from alembic import context

if __name__ == "env_py":  # Alembic's name for this file; a plain import must do nothing
    context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
    context.run_migrations()
