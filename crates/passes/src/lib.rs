//! The pass manager, the inliner and kernel fusion.
