//! Draws `docs/fused-kernels.svg` from lines such as `softmax<TAB>2.10x<TAB>by hand 1.85x` on standard input.

use std::error::Error;
use std::fmt::Write;

const WIDTH: f64 = 720.0;
const BARS_START: f64 = 190.0;
const LONGEST_BAR: f64 = 480.0;
const TOP: f64 = 44.0;
const BAR_HEIGHT: f64 = 11.0;
const ROW_HEIGHT: f64 = 44.0;
const SERIES: [(&str, &str); 3] = [("unfused", "#b8b8b8"), ("sinter", "#3b82c4"), ("by hand", "#e0a46c")];

/// How many times faster than its unfused plan an application runs, in the order of [`SERIES`].
#[derive(Debug, PartialEq)]
struct App<'a> {
    name: &'a str,
    speed_ups: [f64; 3],
}

impl<'a> App<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let (name, figures) = line.strip_suffix('x')?.split_once('\t')?;
        let (fused, by_hand) = figures.split_once("x\tby hand ")?;
        let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        is_plain.then_some(Self { name, speed_ups: [1.0, fused.parse().ok()?, by_hand.parse().ok()?] })
    }
}

fn draw(apps: &[App<'_>]) -> Result<String, std::fmt::Error> {
    let scale = LONGEST_BAR / apps.iter().flat_map(|app| app.speed_ups).fold(1.0, f64::max);
    let height = TOP + ROW_HEIGHT * apps.len() as f64;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="11" fill="#222">
<rect width="100%" height="100%" fill="#fff"/>
<text x="{}" y="26" text-anchor="end" font-weight="bold">Times as fast as unfused</text>
"##,
        BARS_START - 10.0
    );
    for (position, (name, colour)) in SERIES.into_iter().enumerate() {
        let left = BARS_START + 90.0 * position as f64;
        writeln!(svg, r#"<rect x="{left}" y="16" width="12" height="12" fill="{colour}"/>"#)?;
        writeln!(svg, r#"<text x="{}" y="26">{name}</text>"#, left + 17.0)?;
    }
    for (row, app) in apps.iter().enumerate() {
        writeln!(svg, r#"<g transform="translate({BARS_START} {})">"#, TOP + ROW_HEIGHT * row as f64)?;
        writeln!(svg, r#"  <text x="-10" y="21" text-anchor="end" font-size="13">{}</text>"#, app.name)?;
        for (position, (speed_up, (_, colour))) in app.speed_ups.into_iter().zip(SERIES).enumerate() {
            let (top, length) = (BAR_HEIGHT * position as f64, speed_up * scale);
            writeln!(svg, r#"  <rect y="{top}" width="{length:.1}" height="{BAR_HEIGHT}" fill="{colour}"/>"#)?;
            if position > 0 {
                writeln!(
                    svg,
                    r#"  <text x="{:.1}" y="{}">{speed_up:.2}</text>"#,
                    length + 4.0,
                    top + BAR_HEIGHT - 1.5
                )?;
            }
        }
        svg += "</g>\n";
    }
    Ok(svg + "</svg>\n")
}

fn main() -> Result<(), Box<dyn Error>> {
    let lines = std::io::read_to_string(std::io::stdin())?;
    let apps: Vec<App<'_>> = lines.lines().filter_map(App::read).collect();
    if apps.is_empty() {
        return Err("no line has a name and two speed-ups, so nothing is written".into());
    }
    Ok(std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/fused-kernels.svg"), draw(&apps)?)?)
}

#[test]
fn only_lines_with_both_figures_are_read() {
    assert_eq!(App::read("softmax\t2.10x\tby hand 1.85x"), Some(App { name: "softmax", speed_ups: [1.0, 2.1, 1.85] }));
    assert_eq!(App::read("intel: worst 1.00x of 13; mean 2.10x where by hand is 1.85x"), None);
}
