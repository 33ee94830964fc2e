//! Workspaces, freshness, transactions and policy.
