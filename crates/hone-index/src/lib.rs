//! Stores, invalidates and queries compiler facts.
