//! Compiler-exact answers and safe changes for C# solutions, over MCP and at the terminal.
