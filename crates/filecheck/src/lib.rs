//! Matches text against the CHECK lines of a test file.
