//! Quasi-affine expressions, integer sets and the Omega test.
