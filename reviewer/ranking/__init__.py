"""Which labels are most likely wrong: what the machines say of all photos, and what decisions have taught."""
