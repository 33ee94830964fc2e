//! Crash-safe replacement of many files at once.
