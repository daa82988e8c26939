//! Who uses each global. Mentions in metadata are not uses.
//!
//! Each constant lists only its direct users, so a table that many instructions share is recorded once.

use rustc_hash::FxHashSet;
use sinter_ir::{Const, ConstKind, Func, Global, Inst, Module, SideTable};
use smallvec::SmallVec;

use crate::cache::ModuleAnalysis;

/// One use of a global or of a constant.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum User {
    /// An operand of an instruction.
    Inst {
        /// The function that holds the instruction.
        func: Func,
        /// The instruction.
        inst: Inst,
        /// Which of its operands.
        position: usize,
    },
    /// The initializer, alias target, resolver, personality, prefix or prologue of a global.
    Global(Global),
    /// A larger constant, which has a use itself.
    Const(Const),
}

/// The uses of all globals, in the module's order.
#[derive(Debug, Clone, Default)]
pub struct GlobalUses {
    /// Where in `users` each constant that has any is.
    places: SideTable<Const, Option<u32>>,
    users: Vec<SmallVec<[User; 1]>>,
}

impl GlobalUses {
    /// The direct uses of a global, or of a constant that is made of others.
    pub fn direct(&self, used: impl Into<Const>) -> &[User] {
        self.places[used.into()].map_or(&[], |place| &self.users[place as usize])
    }

    /// Whether anything uses `global`.
    pub fn is_used(&self, global: impl Into<Global>) -> bool {
        !self.direct(global.into()).is_empty()
    }

    /// The instructions and globals that use `global`, directly or through constants.
    pub fn through_constants(&self, global: impl Into<Global>) -> Vec<User> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![Const::from(global.into())];
        while let Some(used) = pending.pop() {
            for &user in self.direct(used) {
                match user {
                    User::Const(outer) => pending.extend(seen.insert(outer).then_some(outer)),
                    user => found.push(user),
                }
            }
        }
        found
    }

    fn record(&mut self, module: &Module, used: Const, user: User) {
        let mut pending = SmallVec::<[_; 4]>::from_slice(&[(used, user)]);
        while let Some((used, user)) = pending.pop() {
            let kind = &module.constant(used).kind;
            if !matches!(kind, ConstKind::Global(_)) && kind.mentions().next().is_none() {
                continue;
            }
            let place = *self.places[used].get_or_insert_with(|| {
                self.users.push(SmallVec::new());
                self.users.len() as u32 - 1
            });
            let users = &mut self.users[place as usize];
            users.push(user);
            if users.len() == 1 {
                pending.extend(kind.mentions().map(|part| (part, User::Const(used))));
            }
        }
    }
}

impl ModuleAnalysis for GlobalUses {
    fn compute(module: &Module) -> Self {
        let mut uses = Self::default();
        for global in module.globals() {
            module[global].kind.operands().for_each(|used| uses.record(module, used, User::Global(global)));
        }
        for (func, body) in module.bodies() {
            for inst in body.insts() {
                for (position, operand) in body.operands(inst).iter().enumerate() {
                    if let Some(used) = operand.as_const() {
                        uses.record(module, used, User::Inst { func, inst, position });
                    }
                }
            }
        }
        uses
    }
}
