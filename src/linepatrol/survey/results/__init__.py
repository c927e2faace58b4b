"""Reading a survey: findings, the audit, and changes since another."""
