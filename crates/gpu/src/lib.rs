//! GPU targets, kernels, work-item builtins and launch plans.
