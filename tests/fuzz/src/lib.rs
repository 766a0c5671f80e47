//! What the targets share.

mod mutate;

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::LazyLock;

use libfuzzer_sys::Corpus;
pub use mutate::mutate;

/// Makes a target of the check with this name in `irloom_tests::fuzz`.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        libfuzzer_sys::fuzz_target!(init: $crate::start(), |data: &[u8]| -> libfuzzer_sys::Corpus {
            $crate::run(irloom_tests::fuzz::$check, data)
        });
        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, room: usize, seed: u32| {
            $crate::mutate(data, size, room, seed)
        });
    };
}

/// With this folder named, a panic does not end the run. The smallest input of each kind is kept there.
static FINDINGS: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::var_os("IRLOOM_FINDINGS").map(PathBuf::from));

thread_local! {
    /// The first panic of the current input.
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

/// Keeps all work on this thread, so that an input's coverage is the same each time.
pub fn start() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("no pool runs yet");
    if let Some(folder) = &*FINDINGS {
        std::fs::create_dir_all(folder).expect("IRLOOM_FINDINGS can be made");
        std::panic::set_hook(Box::new(|panic| PANIC.set(PANIC.take().or_else(|| Some(panic.to_string())))));
    }
}

/// Checks one input.
pub fn run(check: fn(&[u8]), data: &[u8]) -> Corpus {
    // Without `FINDINGS`, libFuzzer's own hook aborts before anything unwinds.
    let _ = std::panic::catch_unwind(|| check(data));
    let (Some(message), Some(folder)) = (PANIC.take(), &*FINDINGS) else { return Corpus::Keep };
    // A kind is the place and the first line, less its numbers and what it quotes.
    let (mut lines, mut kind) = (message.lines(), DefaultHasher::new());
    lines.next().hash(&mut kind);
    let unquoted = lines.next().unwrap_or_default().split(['`', '\'', '"']).step_by(2).take(2);
    unquoted.flat_map(str::chars).filter(char::is_ascii_alphabetic).take(80).for_each(|c| c.hash(&mut kind));
    let path = folder.join(format!("{:08x}", kind.finish() as u32));
    if path.metadata().map_or(true, |known| known.len() > data.len() as u64) {
        std::fs::write(&path, data).and(std::fs::write(path.with_extension("log"), message)).expect("it can be kept");
    }
    Corpus::Reject
}
