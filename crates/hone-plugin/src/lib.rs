//! The traits and contexts that Hone's tools are written against.
