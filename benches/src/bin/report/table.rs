//! The figures as a Markdown table, and its place in the page.

const MARKERS: [&str; 2] = ["<!-- The `report` program writes from here -->\n", "<!-- to here. -->"];

/// How many times as much an input of ten times the size may cost.
pub(crate) const MOST_GROWTH: f64 = 13.0;

#[derive(Clone, Copy)]
pub(crate) enum Target {
    /// The peer's figure over ours is at least this.
    TimesLess(f64),
    /// Our figure over the peer's is at most this.
    TimesAsMuch(f64),
}

pub(crate) struct Row {
    /// For the chart.
    pub(crate) label: String,
    pub(crate) work: String,
    pub(crate) against: String,
    /// What is measured, and sinter's own figure.
    pub(crate) own: String,
    pub(crate) ratio: f64,
    pub(crate) target: Target,
}

impl Row {
    pub(crate) fn meets_target(&self) -> bool {
        match self.target {
            Target::TimesLess(least) => self.ratio >= least,
            Target::TimesAsMuch(most) => self.ratio <= most,
        }
    }
}

pub(crate) fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

pub(crate) fn write(rows: &[Row]) -> String {
    let line = |row @ Row { work, against, own, ratio, target, .. }: &Row| {
        let (words, bound) = match target {
            Target::TimesLess(least) => ("times less", format!("at least {least}")),
            Target::TimesAsMuch(most) => ("times as much", format!("at most {most}")),
        };
        let verdict = if row.meets_target() { "" } else { ", missed" };
        format!("| {work} | {against} | {own} | **{ratio:.1}** {words} | {bound}{verdict} |\n")
    };
    let lines: String = rows.iter().map(line).collect();
    format!(
        "Measured on {}.\n\n| Work | Against | sinter | Ratio | Target |\n|---|---|---|---|---|\n{lines}",
        hardware()
    )
}

fn hardware() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| Some(line.strip_prefix("model name")?.split_once(':')?.1.trim()));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    format!("{cores} cores of {} ({})", model.unwrap_or(std::env::consts::ARCH), std::env::consts::OS)
}

/// `page` with `table` between its markers.
pub(crate) fn replace(page: &str, table: &str) -> Option<String> {
    let [start, end] = MARKERS;
    let (before, rest) = page.split_once(start)?;
    Some(format!("{before}{start}\n{table}\n{end}{}", rest.split_once(end)?.1))
}

#[cfg(test)]
mod tests {
    use super::{Row, Target, replace, write};

    #[test]
    fn a_missed_target_is_marked_in_the_page() {
        let row = |ratio, target| {
            let [label, work, against, own] = Default::default();
            Row { label, work, against, own, ratio, target }
        };
        let table = write(&[row(5.9, Target::TimesLess(6.0)), row(12.0, Target::TimesAsMuch(13.0))]);
        let page = replace(include_str!("../../../../docs/performance.md"), &table).unwrap();
        assert!(page.contains("**5.9** times less | at least 6, missed |") && page.contains("| at most 13 |"));
        assert_eq!(replace(&page, &table), Some(page));
    }
}
