//! Attributes, of functions and of calls alike.
//!
//! - Each stands in a place where LLVM allows it, on a type that it applies to, and with none that it excludes.
//! - A type that an attribute names has a size, and is what a typed pointer points to.
//! - At most one parameter is `sret`, `returned`, `nest` or of each Swift kind. `sret` is on the first or second,
//!   `inalloca` on the last, and `returned` on one of the result's type.
//! - `optnone` needs `noinline`, `allocsize` integer parameters, and `range` and `vscale_range` a range.
//! - String attributes that LLVM reads have a value that it knows.
//! - `immarg` is for intrinsics; `builtin` and `elementtype` are for calls, and `speculatable` is not.

use super::body::Placed;
use super::types::{TypeClass, expect_pointer_to, is_made_of_floats};
use super::{Verdict, Verifier};
use crate::attr::AttrKind::{self, *};
use crate::attr::{Attr, AttrPlaces, AttrSetData};
use crate::handle::{AttrList, AttrSet, Func, Name, Type};
use crate::module::Module;
use crate::op::Call;
use crate::types::Signature;

impl Verifier<'_> {
    pub(super) fn check_function_attrs(&mut self, func: Func) -> Verdict {
        let module = self.module;
        let (list, signature) = (module.function(func).attrs, module.signature(func));
        self.check_list_once(list, module[func].value_type(), signature)?;
        let own = module.function_attrs(list);
        ensure!(!own.has(Builtin), AttrMisplaced { attr: Builtin, place: "a function, only on a call" });
        let is_unnamed = module[func].symbol.unnamed_addr == Some(crate::global::UnnamedAddr::Global);
        ensure!(!own.has(JumpTable) || is_unnamed, AttrNeeds { attr: JumpTable, needs: "`unnamed_addr`" });
        for &set in module.attr_sets(list).params() {
            let attrs = module.attrs(set);
            let returns_nothing = signature.result == Type::VOID;
            ensure!(!attrs.has(StructRet) || returns_nothing, AttrNeeds { attr: StructRet, needs: "a `void` result" });
            check_reserved(attrs, module.intrinsic(func).is_some())?;
        }
        Ok(())
    }

    /// `is_special` says that the callee is an intrinsic or inline assembly.
    pub(super) fn check_call_attrs(
        &mut self,
        at: &Placed<'_>,
        call: &Call,
        callee: Option<Func>,
        is_special: bool,
    ) -> Verdict {
        let (module, sets) = (at.module, at.module.attr_sets(call.attrs));
        let signature = module.as_signature(call.ty).expect("the call's type has been checked");
        if signature.variadic {
            let params = at.body.arguments(at.inst).iter().map(|&argument| module.type_of(at.body, argument)).collect();
            check_list(module, call.attrs, &Signature { params, ..*signature })?;
        } else {
            self.check_list_once(call.attrs, call.ty, signature)?;
        }
        if is_special {
            return Ok(());
        }
        if module.attrs(sets.function()).has(Speculatable) {
            let is_inherited = callee.is_some_and(|callee| module.function_has(callee, Speculatable));
            ensure!(is_inherited, AttrNeeds { attr: Speculatable, needs: "a callee that has it too" });
        }
        sets.params().iter().try_for_each(|&set| check_reserved(module.attrs(set), false))
    }

    #[inline]
    fn check_list_once(&mut self, list: AttrList, ty: Type, signature: &Signature) -> Verdict {
        if !self.seen.attr_lists.contains(&(list, ty)) {
            check_list(self.module, list, signature)?;
            self.seen.attr_lists.insert((list, ty));
        }
        Ok(())
    }
}

#[inline]
fn check_reserved(attrs: &AttrSetData, is_intrinsic: bool) -> Verdict {
    for attr in [ImmArg, ElementType] {
        ensure!(is_intrinsic || !attrs.has(attr), AttrMisplaced { attr, place: "a parameter of an ordinary function" });
    }
    Ok(())
}

fn check_list(module: &Module, list: AttrList, signature: &Signature) -> Verdict {
    const ONCE: [AttrKind; 6] = [StructRet, Returned, Nest, SwiftSelf, SwiftAsync, SwiftError];
    let sets = module.attr_sets(list);
    ensure!(sets.params().len() <= signature.params.len(), AttrsPastEnd);
    check_value_set(module, sets.result(), (AttrPlaces::RESULT, "a result"), signature.result)?;
    let mut seen = [false; ONCE.len()];
    for (position, (&set, &ty)) in sets.params().iter().zip(&signature.params).enumerate() {
        check_value_set(module, set, (AttrPlaces::PARAM, "a parameter"), ty)?;
        let attrs = module.attrs(set);
        for (attr, seen) in ONCE.into_iter().zip(&mut seen).filter(|(attr, _)| attrs.has(*attr)) {
            ensure!(!std::mem::replace(seen, true), AttrRepeated { attr });
        }
        let is_last = position + 1 == signature.params.len();
        ensure!(
            !attrs.has(StructRet) || position < 2,
            AttrNeeds { attr: StructRet, needs: "the first or second parameter" }
        );
        ensure!(!attrs.has(InAlloca) || is_last, AttrNeeds { attr: InAlloca, needs: "the last parameter" });
        let is_result = || is_interchangeable(module, ty, signature.result);
        ensure!(
            !attrs.has(Returned) || is_result(),
            AttrNeeds { attr: Returned, needs: "a parameter of the result's type" }
        );
    }
    check_function_set(module, module.attrs(sets.function()), signature)
}

fn is_interchangeable(module: &Module, first: Type, second: Type) -> bool {
    let vector_bits =
        |ty| module.layout(ty).filter(|_| TypeClass::Vector.contains(module, ty)).map(|layout| layout.bits());
    first == second
        || module.address_space(first).is_some_and(|space| module.address_space(second) == Some(space))
        || vector_bits(first).is_some_and(|bits| vector_bits(second) == Some(bits))
}

/// The rule that `attrs` has at most one of each group.
fn check_exclusive(attrs: &AttrSetData, groups: &[&[AttrKind]]) -> Verdict {
    for group in groups {
        let mut present = group.iter().copied().filter(|&kind| attrs.has(kind));
        if let (Some(first), Some(second)) = (present.next(), present.next()) {
            return Err(super::Fault::AttrsConflict { first, second });
        }
    }
    Ok(())
}

fn check_value_set(module: &Module, set: AttrSet, (allowed, place): (AttrPlaces, &'static str), ty: Type) -> Verdict {
    let attrs = module.attrs(set);
    for attr in attrs.iter() {
        ensure!(attr.kind().places().contains(allowed), AttrMisplaced { attr: attr.kind(), place });
        ensure!(applies_to(module, attr, ty), AttrWrongType { attr: attr.kind(), ty });
        match attr {
            Attr::Type(kind, named) => {
                expect_pointer_to(module, "the parameter", ty, named)?;
                let may_be_unsized = matches!(kind, ElementType | StructRet);
                let is_sized = || TypeClass::Sized.contains(module, named);
                ensure!(may_be_unsized || is_sized(), AttrNeeds { attr: kind, needs: "a type with a size" });
            }
            Attr::Bytes(Align, bytes) => {
                let is_alignment = crate::align::Align::new(bytes).is_some();
                ensure!(is_alignment, AttrNeeds { attr: Align, needs: "a power of two, up to 2³²" });
            }
            Attr::Range(low, high) => {
                ensure!(low != high || module.is_zero(low), AttrNeeds { attr: Range, needs: "different bounds" });
            }
            _ => {}
        }
    }
    if attrs.iter().len() < 2 {
        return Ok(());
    }
    let groups: [&[AttrKind]; 8] = [
        &[ByVal, InAlloca, Preallocated, Nest, ByRef, StructRet],
        &[ByVal, InAlloca, Preallocated, Nest, ByRef, InReg],
        &[ReadNone, ReadOnly, WriteOnly],
        &[ZeroExt, SignExt, NoExt],
        &[InAlloca, ReadOnly],
        &[StructRet, Returned],
        &[Writable, ReadNone],
        &[Writable, ReadOnly],
    ];
    check_exclusive(attrs, &groups)
}

fn applies_to(module: &Module, attr: Attr, ty: Type) -> bool {
    let class = match (attr, attr.kind()) {
        (Attr::Range(low, high), _) => {
            let lane = module.scalar_type(ty);
            return module.int_width(lane).is_some() && [low, high].map(|bound| module.const_type(bound)) == [lane; 2];
        }
        (_, NoFpClass) => return is_made_of_floats(module, ty),
        (_, NoUndef) => return ty != Type::VOID,
        (_, SignExt | ZeroExt | AllocAlign) => TypeClass::Int,
        (_, Align) => TypeClass::Pointers,
        (Attr::Type(..), _)
        | (_, Nest | NoAlias | NoCapture | Captures | NonNull | ReadNone | ReadOnly | SwiftError | AllocPtr)
        | (_, Dereferenceable | DereferenceableOrNull | Writable | DeadOnUnwind | DeadOnReturn | Initializes) => {
            TypeClass::Pointer
        }
        _ => return true,
    };
    class.contains(module, ty)
}

fn check_function_set(module: &Module, attrs: &AttrSetData, signature: &Signature) -> Verdict {
    for attr in attrs.iter() {
        let kind = attr.kind();
        ensure!(kind.places().contains(AttrPlaces::FUNCTION), AttrMisplaced { attr: kind, place: "a function" });
        match attr {
            Attr::AllocSize(size, count) => {
                let is_int =
                    |at: u32| signature.params.get(at as usize).is_some_and(|&ty| module.int_width(ty).is_some());
                ensure!(
                    is_int(size) && count.is_none_or(is_int),
                    AttrNeeds { attr: kind, needs: "integer parameters" }
                );
            }
            Attr::VScaleRange(least, most) => {
                let is_range = least > 0 && (most == 0 || least <= most);
                ensure!(is_range, AttrNeeds { attr: kind, needs: "a minimum from 1 to its maximum" });
            }
            Attr::String(key, value) => ensure!(is_known_value(module, key, value), AttrValue { key, value }),
            _ => {}
        }
    }
    ensure!(!attrs.has(OptNone) || attrs.has(NoInline), AttrNeeds { attr: OptNone, needs: "`noinline`" });
    check_exclusive(attrs, &[&[NoInline, AlwaysInline], &[OptNone, OptSize, OptDebug], &[OptNone, MinSize, OptDebug]])
}

fn is_known_value(module: &Module, key: Name, value: Name) -> bool {
    let value = module.bytes(value);
    match module.bytes(key) {
        b"frame-pointer" => matches!(value, b"all" | b"non-leaf" | b"non-leaf-no-reserve" | b"none" | b"reserved"),
        b"less-precise-fpmad"
        | b"no-infs-fp-math"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"no-jump-tables"
        | b"no-inline-line-tables"
        | b"profile-sample-accurate"
        | b"use-sample-profile" => {
            matches!(value, b"" | b"true" | b"false")
        }
        b"patchable-function-entry" | b"patchable-function-prefix" | b"warn-stack-size" => {
            str::from_utf8(value).is_ok_and(|digits| digits.parse::<u32>().is_ok())
        }
        _ => true,
    }
}
