"""Store logins, the audit log and staff's verdicts, and name a citation's source"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "audit_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("at", sa.DateTime(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("what", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_entries")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("audit_entries", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_audit_entries_at"), ["at"], unique=False)

    op.create_table(
        "logins",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("ends_at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("account", sa.Text(), nullable=False),
        sa.Column("claims", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("credential", sa.Text(), nullable=False),
        sa.Column("notice", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_logins")),
    )
    op.create_table(
        "verdicts",
        sa.Column("exchange_id", sa.Integer(), nullable=False),
        sa.Column("is_right", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["exchange_id"],
            ["exchanges.id"],
            name=op.f("fk_verdicts_exchange_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("exchange_id", name=op.f("pk_verdicts")),
    )
    with op.batch_alter_table("cited", schema=None) as batch_op:
        batch_op.add_column(sa.Column("source_id", sa.Text(), server_default="", nullable=False))

    with op.batch_alter_table("curated_answers", schema=None) as batch_op:
        batch_op.add_column(
            sa.Column("origin_audiences", sa.JSON(none_as_null=True), nullable=True)
        )
        batch_op.add_column(sa.Column("origin_queue", sa.Text(), nullable=True))
    # Only where the name leaves no doubt.
    op.execute(
        """
        UPDATE cited SET source_id = COALESCE((
            SELECT MIN(files.source_id) FROM documents JOIN files ON files.id = documents.file_id
            WHERE documents.name = cited.document
            GROUP BY documents.name HAVING COUNT(DISTINCT files.source_id) = 1
        ), '')
        """
    )
