//! Reads LLVM IR text into a module, with located errors.
