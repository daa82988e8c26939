//! The layer fuses, and whatever goes wrong, the program prints the same and exits the same.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use libtest_mimic::Trial;

use crate::harness::*;

const QUIET: &[&str] = &[SINTER, "exec", "--aggressive", "--"];

pub(crate) fn all() -> Vec<Trial> {
    let trial = |name: &str, test: fn()| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    macro_rules! trials {
        ($($test:ident)*) => { vec![$(trial(stringify!($test), $test)),*] };
    }
    trials! {
        random_calls_see_the_same
        random_calls_that_repeat_see_the_same_by_default
        spirv_source_and_binaries_fuse
        by_default_a_loop_comes_to_be_fused_and_one_step_is_not
        a_binary_is_known_only_if_an_earlier_run_under_sinter_made_it
        a_clang_that_is_missing_fails_or_talks_nonsense_does_no_harm
        a_fused_kernel_that_the_driver_refuses_does_no_harm
        a_cache_that_cannot_be_written_does_no_harm
        a_full_cache_does_no_harm_and_keeps_no_half_written_file
        the_cache_is_private_serves_a_second_run_and_mends_damage
        a_process_that_is_killed_while_it_writes_the_cache_does_no_harm
        processes_share_a_cache_and_add_up_their_statistics
        the_program_notices_neither_clang_nor_a_thread
        exit_waits_until_the_layer_has_left_the_driver
        a_callback_comes_without_a_flush_and_never_within_another_call
        an_extension_function_gets_events_that_end
        a_released_buffer_that_another_queue_reads_is_no_temporary
        threads_may_share_a_queue
        a_batch_holds_back_only_a_part_of_the_memory
        recorded_batches_can_be_fused
        the_program_has_the_process_and_keeps_its_other_layers
    }
}

fn random_calls_see_the_same() {
    for quirks in ["", "lazy"] {
        let run = Sandbox::new(quirks).check(AGGRESSIVE, "random");
        assert!(run.launches < run.stats["launches_in"].as_u64().unwrap() * 3 / 4, "{}", run.stats);
    }
}

fn random_calls_that_repeat_see_the_same_by_default() {
    for quirks in ["", "lazy"] {
        Sandbox::new(quirks).check(CAUTIOUS, "random-repeated");
    }
}

fn spirv_source_and_binaries_fuse() {
    let run = Sandbox::new("").check(AGGRESSIVE, "three-forms");
    run.expect(3, "b1 moves to private memory");
    assert_eq!(
        run.stats,
        serde_json::json!({"launches_in": 6, "launches_out": 3, "fusions_built": 3, "cache_hits": 0})
    );
}

fn by_default_a_loop_comes_to_be_fused_and_one_step_is_not() {
    let sandbox = Sandbox::new("");
    assert_eq!(sandbox.check(CAUTIOUS, "loop").stats["cache_hits"], 1);
    sandbox.check(CAUTIOUS, "three-forms").expect(6, "its batch had not repeated");
}

fn a_binary_is_known_only_if_an_earlier_run_under_sinter_made_it() {
    let sandbox = Sandbox::new("");
    sandbox.command(&[], "save-binary").output().unwrap();
    sandbox.check(AGGRESSIVE, "three-forms").expect(4, "a binary that was not made under sinter");
    sandbox.command(QUIET, "save-binary").output().unwrap();
    sandbox.check(AGGRESSIVE, "three-forms").expect(3, "are fused");
}

fn a_clang_that_is_missing_fails_or_talks_nonsense_does_no_harm() {
    let sandbox = Sandbox::new("");
    for (script, why) in [
        ("echo oh no >&2; exit 1", "oh no"),
        ("kill -KILL $$", "does not say why"),
        ("true", "cannot be read"),
        ("echo @", "cannot be read"),
    ] {
        sandbox.set_clang(script);
        sandbox.check(AGGRESSIVE, "three-forms").expect(5, why);
    }
    fs::remove_file(sandbox.path("bin/clang-15")).unwrap();
    sandbox.check(AGGRESSIVE, "three-forms").expect(5, "there is no clang on PATH");
}

fn a_fused_kernel_that_the_driver_refuses_does_no_harm() {
    Sandbox::new("no-build").check(AGGRESSIVE, "three-forms").expect(6, "CL_BUILD_PROGRAM_FAILURE");
    Sandbox::new("no-launch lazy").check(AGGRESSIVE, "three-forms").expect(6, "CL_OUT_OF_RESOURCES");
}

fn a_cache_that_cannot_be_written_does_no_harm() {
    let sandbox = Sandbox::new("");
    // Permissions do not stop root, but a file in the place of the folder does.
    fs::write(sandbox.path("cache"), "").unwrap();
    sandbox.check(AGGRESSIVE, "three-forms").expect(3, "are fused");
    fs::remove_file(sandbox.path("cache")).unwrap();
    fs::create_dir_all(sandbox.path("cache/sinter")).unwrap();
    fs::set_permissions(sandbox.path("cache/sinter"), Permissions::from_mode(0o500)).unwrap();
    sandbox.check(AGGRESSIVE, "three-forms").expect(3, "are fused");
}

fn a_full_cache_does_no_harm_and_keeps_no_half_written_file() {
    let sandbox = Sandbox::new("");
    // A write beyond this limit fails halfway, and raises a signal that kills.
    let limited = [&["/bin/sh", "-c", r#"ulimit -f 1; exec "$@""#, "sh"], QUIET].concat();
    let launches = sandbox.expect_same("three-forms", sandbox.command(&limited, "three-forms").output().unwrap());
    assert!(launches < 6 && sandbox.path("cache/sinter").exists());
    assert!(sandbox.cache_files().is_empty());
}

fn the_cache_is_private_serves_a_second_run_and_mends_damage() {
    let sandbox = Sandbox::new("");
    sandbox.check(AGGRESSIVE, "three-forms");
    let files: Vec<_> = sandbox.cache_files().into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect();
    let is_private = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o077 == 0;
    assert!(
        files.len() == 6 && files.iter().all(|file| is_private(&file.1)) && is_private(&sandbox.path("cache/sinter"))
    );

    let damages: [&dyn Fn(usize) -> Vec<u8>; 3] = [
        &|index| {
            [&files[index].0[..32], String::from_utf8_lossy(&files[index].0[32..]).replace("xor", "add").as_bytes()]
                .concat()
        },
        &|index| files[index].0[..20 * index].to_vec(),
        &|index| files[(index + 1) % files.len()].0.clone(),
    ];
    for damage in damages {
        files.iter().enumerate().for_each(|(index, file)| fs::write(&file.1, damage(index)).unwrap());
        sandbox.check(AGGRESSIVE, "three-forms").expect(3, "are fused");
        assert!(files.iter().all(|(bytes, path)| fs::read(path).unwrap() == *bytes));
    }
    sandbox.set_clang("exit 1");
    sandbox.check(AGGRESSIVE, "three-forms").expect(3, "are fused");
}

fn a_process_that_is_killed_while_it_writes_the_cache_does_no_harm() {
    for files in 1..=4 {
        let sandbox = Sandbox::new("");
        let mut child = sandbox.command(QUIET, "three-forms").spawn().unwrap();
        while sandbox.cache_files().len() < files && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        // The kill may come a moment late, so this is what one on time leaves.
        fs::write(sandbox.path("cache/sinter/.tmpAAAAAA"), "the start of a file").unwrap();
        sandbox.check(AGGRESSIVE, "three-forms").expect(3, "are fused");
    }
}

fn processes_share_a_cache_and_add_up_their_statistics() {
    let sandbox = Sandbox::new("");
    let children: Vec<_> = (0..4).map(|_| sandbox.command(QUIET, "three-forms").spawn().unwrap()).collect();
    for child in children {
        assert_eq!(sandbox.expect_same("three-forms", child.wait_with_output().unwrap()), 3);
    }
    let twice = [AGGRESSIVE, &["/bin/sh", "-c", r#""$@" & "$@"; wait"#, "sh"]].concat();
    sandbox.command(&twice, "three-forms").output().unwrap();
    assert!(fs::read_to_string(sandbox.path("stats.json")).unwrap().contains(r#""launches_in": 12,"#));
}

fn the_program_notices_neither_clang_nor_a_thread() {
    Sandbox::new("").check(AGGRESSIVE, "signals").expect(3, "are fused");
}

fn exit_waits_until_the_layer_has_left_the_driver() {
    assert_eq!(Sandbox::new("slow-build").check(CAUTIOUS, "exit-while-building").stats["fusions_built"], 1);
}

fn a_callback_comes_without_a_flush_and_never_within_another_call() {
    Sandbox::new("").check(AGGRESSIVE, "no-flush").expect(2, "are fused");
}

fn an_extension_function_gets_events_that_end() {
    Sandbox::new("").check(AGGRESSIVE, "extension").expect(3, "may call `clEnqueueMarkerMOCK`");
}

fn a_released_buffer_that_another_queue_reads_is_no_temporary() {
    Sandbox::new("").check(AGGRESSIVE, "gated-read").expect(1, "are fused");
}

fn threads_may_share_a_queue() {
    for quirks in ["", "lazy"] {
        assert!(Sandbox::new(quirks).check(AGGRESSIVE, "threads").launches < 160);
    }
}

fn a_batch_holds_back_only_a_part_of_the_memory() {
    assert!(Sandbox::new("").check(AGGRESSIVE, "hoarder").launches <= 25);
}

fn recorded_batches_can_be_fused() {
    let (sandbox, record) = (Sandbox::new(""), [SINTER, "record", "-o", "batches", "--"]);
    assert_eq!(sandbox.expect_same("three-forms", sandbox.command(&record, "three-forms").output().unwrap()), 6);
    for (batch, module) in [("000", "kernels.spv"), ("001", "kernels.ll"), ("002", "kernels.ll")] {
        let folder = sandbox.path("batches").join(batch);
        let fused =
            Command::new(SINTER).args(["fuse", module, "plan.json", "--check"]).current_dir(folder).output().unwrap();
        assert!(String::from_utf8_lossy(&fused.stdout).contains("b1 moves to private memory"), "{fused:?}");
    }
    let again = sandbox.command(&record, "three-forms").output().unwrap();
    assert!(again.status.code() == Some(1) && String::from_utf8_lossy(&again.stderr).contains("not empty"));
}

fn the_program_has_the_process_and_keeps_its_other_layers() {
    let exec = |script: &str| {
        let mut command = Command::new(SINTER);
        command.args(["exec", "--", SINTER, "exec", "--", "/bin/sh", "-c", script]).env("OPENCL_LAYERS", "first.so");
        command.output().unwrap()
    };
    assert_eq!(exec("kill -TERM $$").status.signal(), Some(15));
    let layers = String::from_utf8(exec("printf %s \"$OPENCL_LAYERS\"").stdout).unwrap();
    assert!(layers.starts_with("first.so:/") && layers.ends_with("/sinter-layer") && layers.matches(':').count() == 1);
    let status = |program| Command::new(SINTER).args(["exec", "--", program]).output().unwrap().status.code();
    assert_eq!(["/no/such/program", "/dev/null"].map(status), [Some(127), Some(126)]);
}
