//! Hone's bundled queries and mutations.
