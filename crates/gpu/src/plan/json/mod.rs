//! Plans as JSON text.

mod read;
mod value;
mod write;

/// JSON has no literals for these floats, so a plan gives them as strings.
const NON_FINITE: [(&str, f32, f64); 3] = [
    ("inf", f32::INFINITY, f64::INFINITY),
    ("-inf", f32::NEG_INFINITY, f64::NEG_INFINITY),
    ("nan", f32::from_bits(0x7FC0_0000), f64::from_bits(0x7FF8_0000_0000_0000)),
];
