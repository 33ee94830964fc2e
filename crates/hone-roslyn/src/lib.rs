//! The Roslyn worker: its source, build, life cycle and typed client.
