//! A summary as text.

use std::fmt;

use super::{Access, Binding, Place, Summary};
use crate::space::name;

impl Summary {
    /// Writes a line for each fact, with `place` naming what an access goes to.
    pub(crate) fn write(&self, f: &mut fmt::Formatter<'_>, place: &dyn Fn(Place) -> String) -> fmt::Result {
        if let Some(opacity) = &self.opacity {
            return writeln!(f, "  {opacity}");
        }
        let binding = match self.binding {
            Binding::Free => "free",
            Binding::Groups => "keeps its groups",
            Binding::SubGroups => "keeps its groups and sub-groups",
            Binding::Range => "keeps its range",
        };
        writeln!(f, "  {binding}{}", if self.has_divergent_exit { ", with a divergent exit" } else { "" })?;
        if let Some(outer) = &self.outer_loop {
            writeln!(f, "  one loop of {} < {} holds all its writes", name(outer.counter), outer.counter.extent())?;
        }
        for Access { kind, address, size, domain, is_certain, place: target, .. } in &self.footprints {
            let verb = match (kind.reads(), kind.writes(), is_certain) {
                (true, true, _) => "updates",
                (true, ..) => "reads",
                (_, _, true) => "writes",
                _ => "may write",
            };
            write!(f, "  {verb} {size} bytes of {} at {}", place(*target), address.named(&name))?;
            if *domain != sinter_affine::IntegerSet::UNIVERSE {
                write!(f, " where {}", domain.named(&name))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
