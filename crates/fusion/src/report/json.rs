//! The report for programs.

use serde_json::{Value, json};
use sinter_gpu::plan::{Arg, Launch};

use super::{Estimate, Fact, Fate, Fusion, Group};
use crate::ids::{ArgPart, ArgSource};
use crate::obstacle::{Dependence, Hazard, Obstacle};

impl Fusion {
    /// An object with `groups`, `dependences`, `facts` and `undecided`.
    pub fn to_json(&self) -> String {
        let report = json!({
            "groups": self.groups.iter().zip(&self.plan.launches).map(group).collect::<Value>(),
            "dependences": self.dependences.iter().map(dependence).collect::<Value>(),
            "facts": self.facts.iter().map(fact).collect::<Value>(),
            "undecided": self.undecided,
        });
        format!("{report:#}\n")
    }
}

fn group((group, launch): (&Group, &Launch)) -> Value {
    let temporaries = group.temporaries.iter().map(|temporary| match temporary.fate {
        Fate::Private => json!({"buffer": temporary.buffer, "memory": "private"}),
        Fate::Local => json!({"buffer": temporary.buffer, "memory": "local"}),
        Fate::Recomputed => json!({"buffer": temporary.buffer, "memory": "none"}),
        Fate::Global(why) => json!({"buffer": temporary.buffer, "memory": "global", "reason": why.to_string()}),
    });
    let apart = group.apart.as_ref().map(|apart| {
        let cause = if let Obstacle::Dependence(cause) | Obstacle::SolverBudget(cause) = &apart.obstacle { Some(dependence(cause)) } else { None };
        let (reason, advice) = (apart.obstacle.to_string(), apart.obstacle.advice());
        json!({"launch": apart.launch.index(), "from": apart.from.index(), "reason": reason, "advice": advice, "dependence": cause})
    });
    let estimate =
        |estimate: Estimate| json!({"bytes": estimate.bytes.round(), "nanoseconds": estimate.nanoseconds.round()});
    json!({
        "kernel": launch.kernel,
        "launches": group.launches.iter().map(|launch| launch.index()).collect::<Value>(),
        "techniques": group.techniques.iter().map(|technique| technique.name()).collect::<Value>(),
        "arguments": group.arguments.iter().map(source).collect::<Value>(),
        "barriers": group.barriers.iter().map(dependence).collect::<Value>(),
        "temporaries": temporaries.collect::<Value>(),
        "constants": group.baked.len(),
        "baked": group.baked.iter().map(source).collect::<Value>(),
        "apart": apart,
        "before": estimate(group.before),
        "after": estimate(group.after),
    })
}

fn source(source: &ArgSource) -> Value {
    if let ArgPart::Length(length) = source.part {
        return json!({"length": length});
    }
    let mut object = json!({"launch": source.launch.index(), "arg": source.arg.index()});
    if let ArgPart::Pointer(at) = source.part {
        object["pointer_at"] = at.into();
    }
    object
}

fn dependence(dependence: &Dependence) -> Value {
    json!({
        "earlier": dependence.earlier.index(),
        "later": dependence.later.index(),
        "buffer": dependence.buffer,
        "hazard": match dependence.hazard {
            Hazard::ReadAfterWrite => "read-after-write",
            Hazard::WriteAfterRead => "write-after-read",
            Hazard::WriteAfterWrite => "write-after-write",
        },
        "reach": dependence.reach.name(),
        "index": dependence.index,
        "source": dependence.source,
    })
}

fn fact(fact: &Fact) -> Value {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    match fact {
        Fact::Launches(count) => json!({"launches": count}),
        Fact::Launch { launch, kernel, range, dynamic_local } => {
            let used = |sizes: [u64; 3]| sizes[..range.dims()].to_vec();
            let (global, local, offset) = (used(range.global()), range.local().map(used), used(range.offset()));
            json!({"launch": launch.index(), "kernel": kernel, "global": global, "local": local, "offset": offset, "dynamic_local": dynamic_local})
        }
        Fact::Argument(launch, arg, value) => {
            let mut object = json!({"launch": launch.index(), "arg": arg.index()});
            match value {
                Arg::Buffer(address) => {
                    (object["buffer"], object["offset"]) = (address.buffer.as_str().into(), address.offset.into())
                }
                Arg::Local(bytes) => object["local"] = (*bytes).into(),
                Arg::Scalar { value, .. } => object["bytes"] = hex(value.bytes()).into(),
                Arg::Bytes { bytes, .. } => object["bytes"] = hex(bytes).into(),
                _ => object["null"] = true.into(),
            }
            object
        }
        Fact::Pointers(launch, arg, pointers) => {
            let pointers = pointers.iter().map(
                |pointer| json!({"at": pointer.at, "buffer": pointer.address.buffer, "offset": pointer.address.offset}),
            );
            json!({"launch": launch.index(), "arg": arg.index(), "pointers": pointers.collect::<Value>()})
        }
        Fact::Temporary(buffer) => json!({"buffer": buffer, "temp": true}),
    }
}
