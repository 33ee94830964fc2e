//! Paths, text, the immutable solution, selectors and errors.
