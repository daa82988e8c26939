//! The ratios to LLVM's tools as bars in an SVG, each with a tick at its target.

use crate::table::{Row, Target};

const WIDTH: f64 = 720.0;
const BARS_START: f64 = 240.0;
const LONGEST_BAR: f64 = 420.0;
const TOP: f64 = 48.0;
const ROW_HEIGHT: f64 = 26.0;

pub(crate) fn draw(rows: &[Row]) -> String {
    let target = |row: &Row| match row.target {
        Target::TimesLess(bound) | Target::TimesAsMuch(bound) => bound,
    };
    let scale = LONGEST_BAR / rows.iter().map(|row| row.ratio.max(target(row))).fold(1.0, f64::max);
    let bar = |(position, row): (usize, &Row)| {
        let (Row { label, ratio, .. }, top) = (row, TOP + ROW_HEIGHT * position as f64);
        let (length, tick) = (ratio * scale, target(row) * scale);
        let colour = if row.meets_target() { "#6aa6d6" } else { "#e08a6c" };
        format!(
            r##"<g transform="translate({BARS_START} {top})">
  <text x="-10" y="14" text-anchor="end">{label}</text>
  <rect width="{length:.1}" height="18" fill="{colour}"/>
  <path d="M{tick:.1} -2v22" stroke="#222" stroke-width="2"/>
  <text x="{:.1}" y="14">{ratio:.1}</text>
</g>
"##,
            length.max(tick) + 6.0
        )
    };
    let (bars, height) =
        (rows.iter().enumerate().map(bar).collect::<String>(), TOP + ROW_HEIGHT * rows.len() as f64 + 8.0);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{BARS_START}" y="28" font-weight="bold">Times less than LLVM's tool; the tick is the target</text>
{bars}</svg>
"##
    )
}
