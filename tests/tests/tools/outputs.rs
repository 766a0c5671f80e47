//! A full disk, a read-only folder, a closed pipe, an interrupt, or output onto the input: earlier files stay
//! whole, and no temporary one is left.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};

use crate::desk::{Desk, interrupt};

/// Command lines that write more than a few bytes to `out/file`, or into `out/game`.
const WRITERS: [&str; 10] = [
    "ir-opt a.ir -o out/file",
    "ir-opt a.ir --json-export out/file",
    "ir-opt a.ir --view out/file",
    "ir-opt a.ir --dot out/file",
    "ir-opt a.ir --to-llvm out/file",
    "ir-opt a.ir --emit-obj out/file",
    "ir-opt --dialect-docs calico -o out/file",
    "ir-reduce a.ir --test true -o out/file",
    "vn graph story.md -o out/file",
    "vn build story.md -o out/game",
];

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("story.md", "Ann: One.\n").write("out/file", "earlier");
    desk.sh("cp \"$BOOK/examples/sum.ir\" a.ir; vn build story.md -o out/game").ok();
    desk.write("story.md", "Two.\n");
    desk
}

#[test]
fn a_full_disk_changes_nothing() {
    let desk = desk();
    let before = desk.snapshot();
    for line in WRITERS.into_iter().chain(["vn build story.md -o new/deep/game"]) {
        // Past this limit a write fails, as on a full disk.
        desk.sh(&format!("ulimit -f 0; {line}")).fails(1, "File too large");
        assert!(desk.snapshot() == before, "{line}");
    }
    if std::path::Path::new("/dev/full").exists() {
        for line in [
            "ir-opt a.ir",
            "ir-opt --help",
            "ir-reduce a.ir --test true",
            "vn check story.md",
            "ir-lsp --completions zsh",
        ] {
            desk.sh(&format!("{line} > /dev/full")).fails(1, "No space left");
        }
    }
}

#[test]
fn a_read_only_folder_or_file_changes_nothing() {
    let desk = desk();
    // Nothing is read-only to root, and another user may not be let into the folder of the build.
    let is_root = desk.path("").metadata().unwrap().uid() == 0;
    let copy = "for name in ir-opt ir-reduce vn; do p=$(readlink ../bin/$name); ln -f $p ../bin/$name || cp --remove-destination $p ../bin/$name; done";
    desk.sh(&format!("{}; chmod -R a+rwX ../work; chmod a+rx .. ../bin", if is_root { copy } else { "true" })).ok();
    let before = desk.snapshot();
    desk.sh("chmod a-w out out/game").ok();
    for line in WRITERS {
        let mut command = desk.command(line);
        let done = if is_root { command.uid(65534).output() } else { command.output() }.unwrap();
        let message = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(1) && message.contains("Permission denied"), "{line}: {message}");
        assert!(!message.contains(".irloom-") && desk.snapshot() == before, "{line}: {message}");
    }
    desk.sh("chmod a+w out out/game; chmod a-w out/file; ir-opt a.ir -o out/file").fails(1, "it is read-only");
    assert!(desk.snapshot() == before);
}

#[test]
fn an_export_that_fails_half_way_is_undone() {
    let desk = desk();
    // By then the old script is gone and another is in place.
    desk.write("new.md", "Ann: New.\n").write("newer.md", "Bob: Newer.\n").write("out/game/newer.rpy/mine", "mine");
    let before = desk.snapshot();
    desk.sh("vn build new.md newer.md -o out/game --overwrite").fails(1, "newer.rpy");
    assert!(desk.snapshot() == before);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = desk();
    let lines = [
        "ir-opt a.ir",
        "ir-opt a.ir --view -",
        "ir-opt --help",
        "ir-reduce a.ir --test true",
        "vn check story.md",
        "vn graph story.md",
    ];
    for line in lines {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = desk.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
    }
}

#[test]
fn an_interrupt_leaves_no_temporary_file() {
    let desk = desk();
    // Small to read, and gigabytes to print.
    let numbers = vec!["1"; 5000].join(", ");
    let doubling: String = (1..12).map(|level| format!("#a{level} = [#a{0}, #a{0}]\n", level - 1)).collect();
    let ops = "comment \"\" attributes {x = #a11}\n".repeat(200);
    desk.write("big.ir", format!("#a0 = [{numbers}]\n{doubling}{ops}"));
    desk.sh("ir-opt big.ir --json-export - | sed 's/\"aliases\":[^:]*,\"sources\"/\"sources\"/' > big.json").ok();
    let before = desk.snapshot();
    let mut child = desk.command("exec ir-opt --json-import big.json -o out/file").spawn().unwrap();
    let status = interrupt(&mut child, || desk.path("out").read_dir().unwrap().count() > 2);
    assert_eq!(status.signal(), Some(15));
    assert!(desk.snapshot() == before);
}

#[test]
fn an_output_may_replace_only_an_input_of_its_own_format() {
    let desk = desk();
    desk.sh("ln -s a.ir link.ir; ir-opt a.ir --to-llvm a.ll --json-export a.json; cp \"$BOOK/src/framework/samples/plane.ir\" .").ok();
    desk.write("other.MD", "Three.")
        .write("notes.txt", "Four.")
        .write("room.png", "")
        .sh("ln -s other.MD to-other")
        .ok();
    let before = desk.snapshot();
    for line in [
        "ir-opt a.ir --json-export a.ir",
        "ir-opt a.ir --view link.ir",
        "ir-opt --from-llvm a.ll -o out/../a.ll",
        "ir-opt --from-llvm a.ll --to-llvm a.ll",
        "ir-opt --md story.md -o story.md",
        "ir-opt a.ir --load-dialect plane.ir -o plane.ir",
        "ir-opt a.ir --dialect-docs calico -o a.ir",
        "ir-opt a.ir --json-export new -o ./new",
        // These are no inputs of the run, as after a slip with `*.md`.
        "ir-opt --md story.md -o other.MD",
        "ir-opt --txt story.md -o notes.txt",
        "ir-opt a.ir -o a.ll",
        "ir-opt a.ir --json-export plane.ir",
        "ir-opt a.ir --dot to-other",
    ] {
        desk.sh(line).fails(2, "name another file");
    }
    desk.sh("vn graph story.md -o story.md").fails(2, "is a script");
    desk.sh("vn graph -o other.MD story.md").fails(2, "is a script");
    desk.sh("vn graph -o to-other story.md").fails(2, "is a script");
    desk.sh("vn graph -o room.png story.md").fails(2, "is a picture");
    desk.sh("vn build story.md -o story.md").fails(2, "is a script");
    assert!(desk.snapshot() == before);
    desk.sh("ir-opt a.ir --to-llvm a.ll -o notes.txt; ir-opt --dialect-docs calico -o other.MD").ok();
    desk.sh("ir-opt a.ir -o bare.ir && mv bare.ir a.ir").ok();
    desk.sh("ir-opt link.ir --mem2reg -o link.ir --json-export /dev/null --dot /dev/null").ok();
    desk.sh("ir-opt --json-import a.json --mem2reg --json-export a.json").ok();
    assert!(
        desk.path("link.ir").is_symlink() && desk.read("a.ir").contains("phi") && desk.read("a.json").contains("phi")
    );
}

#[test]
fn a_stream_that_is_open_is_written_on_from_where_it_is() {
    let desk = desk();
    for (output, redirect) in [("/dev/stdout", ">"), ("/dev/stderr", "2>"), ("/dev/fd/3", "3>")] {
        desk.write("log.md", "before\n").sh(&format!("ir-opt a.ir -o {output} {redirect}> log.md")).ok();
        assert!(desk.read("log.md").starts_with("before\n") && desk.read("log.md").contains("calico.func"), "{output}");
    }
    desk.sh("{ echo before; vn graph story.md -o /dev/stdout; echo after; } > log").ok();
    assert!(desk.read("log").starts_with("before\n<svg") && desk.read("log").ends_with("after\n"));
}

#[test]
fn a_dangling_link_is_followed_and_kept() {
    let desk = desk();
    desk.sh("ln -s new.ir out/link; ir-opt a.ir -o out/link").ok();
    assert!(desk.path("out/link").is_symlink() && desk.read("out/new.ir").contains("calico.func"));
    desk.sh("ln -s round round; ir-opt a.ir -o round").fails(1, "circle");
}
