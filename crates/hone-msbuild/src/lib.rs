//! Finds the .NET SDK and turns solutions into compiler command lines.
