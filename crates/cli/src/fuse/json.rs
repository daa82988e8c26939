//! The report of `sinter fuse`, for programs.

use serde_json::{Value, json};
use sinter_gpu::plan::{Arg, Launch};
use sinter_passes::fusion::{Dependence, Fact, Fusion, Group, Hazard, Obstacle};

pub(super) fn report(fusion: &Fusion) -> Value {
    json!({
        "groups": fusion.groups.iter().zip(&fusion.plan.launches).map(group).collect::<Value>(),
        "dependences": fusion.dependences.iter().map(dependence).collect::<Value>(),
        "facts": fusion.facts.iter().map(fact).collect::<Value>(),
    })
}

fn group((group, launch): (&Group, &Launch)) -> Value {
    let temporaries = group.temporaries.iter().map(|(buffer, fate)| match fate {
        Ok(memory) => json!({"buffer": buffer, "memory": memory.name()}),
        Err(why) => json!({"buffer": buffer, "memory": "global", "reason": why.to_string()}),
    });
    let apart = group.apart.as_ref().map(|obstacle| {
        let cause = if let Obstacle::Dependence(cause) = obstacle { Some(dependence(cause)) } else { None };
        json!({"reason": obstacle.to_string(), "dependence": cause})
    });
    json!({
        "kernel": launch.kernel,
        "launches": group.launches.clone().collect::<Value>(),
        "arguments": group.arguments.iter().map(|&(launch, arg)| json!({"launch": launch, "arg": arg})).collect::<Value>(),
        "barriers": group.barriers.iter().map(dependence).collect::<Value>(),
        "temporaries": temporaries.collect::<Value>(),
        "constants": group.constants,
        "apart": apart,
    })
}

fn dependence(dependence: &Dependence) -> Value {
    json!({
        "earlier": dependence.earlier,
        "later": dependence.later,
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
        Fact::Launch(launch, kernel, range) => {
            let used = |sizes: [u64; 3]| sizes[..range.dims()].to_vec();
            json!({"launch": launch, "kernel": kernel, "global": used(range.global()), "local": range.local().map(used), "offset": used(range.offset())})
        }
        Fact::Argument(launch, arg, Arg::Buffer(to)) => json!({"launch": launch, "arg": arg, "buffer": to.buffer}),
        Fact::Argument(launch, arg, Arg::Local(bytes)) => json!({"launch": launch, "arg": arg, "local": bytes}),
        Fact::Argument(launch, arg, Arg::Scalar { value, .. }) => {
            json!({"launch": launch, "arg": arg, "bytes": hex(value.bytes())})
        }
        Fact::Argument(launch, arg, Arg::Bytes { bytes, .. }) => {
            json!({"launch": launch, "arg": arg, "bytes": hex(bytes)})
        }
        Fact::Size(buffer, bytes) => json!({"buffer": buffer, "most_bytes": bytes}),
        Fact::Temporary(buffer) => json!({"buffer": buffer, "temp": true}),
        Fact::Zeroed(buffer) => json!({"buffer": buffer, "init": "zero"}),
        other => json!({"other": format!("{other:?}")}),
    }
}
