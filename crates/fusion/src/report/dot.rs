//! The report as a picture, in Graphviz's DOT.

use std::fmt::Write;

use super::Fusion;
use crate::obstacle::Reach;

/// Text as it must stand between the quotes of a label.
#[doc(hidden)]
pub fn escape_dot(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

impl Fusion {
    /// The launches, their dependences, the groups that they were fused into, and why others stay apart.
    pub fn to_dot(&self) -> String {
        let mut lines = Vec::new();
        for (number, (group, fused)) in self.groups.iter().zip(&self.plan.launches).enumerate() {
            let is_fused = group.launches.len() > 1;
            let mut nodes = String::new();
            for (&launch, technique) in group.launches.iter().zip(&group.techniques) {
                let how = if is_fused { format!("\\n{}", technique.name()) } else { String::new() };
                _ = write!(nodes, "l{launch} [label=\"{launch}: {}{how}\"]; ", escape_dot(self.kernel(launch)));
            }
            let cluster = || {
                format!(
                    "subgraph cluster_{number} {{ label=\"{}\"; style=rounded; {nodes}}}",
                    escape_dot(&fused.kernel)
                )
            };
            lines.push(if is_fused { cluster() } else { nodes.trim_end().to_owned() });
            if let Some(apart) = &group.apart {
                let advice = apart
                    .obstacle
                    .advice()
                    .map(|advice| format!("\\lto fuse them: {}", escape_dot(advice)))
                    .unwrap_or_default();
                let label = escape_dot(&format!("apart from launch {}: {}", apart.from, apart.obstacle));
                lines.push(format!("why{number} [shape=note, label=\"{label}{advice}\\l\"]; why{number} -> l{} [style=dotted, arrowhead=none];", apart.launch));
            }
        }
        for dependence in &self.dependences {
            let (note, colour) = match dependence.reach {
                Reach::Item => ("", "black"),
                Reach::Group => (" (barrier)", "blue"),
                Reach::Launch => (" (across launches)", "red"),
            };
            let buffer = escape_dot(dependence.buffer.as_deref().unwrap_or("other memory"));
            lines.push(format!(
                "l{} -> l{} [label=\" {buffer}{note}\", color={colour}];",
                dependence.earlier, dependence.later
            ));
        }
        format!("digraph {{\n  node [shape=box];\n  {}\n}}\n", lines.join("\n  "))
    }
}
