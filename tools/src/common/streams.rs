//! Who is at the other end of a standard stream.

use std::io::IsTerminal;

/// Whether a person watches the stream, on a terminal that can redraw a line.
pub(super) fn is_watched(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

pub(crate) fn is_colored(stream: &impl IsTerminal) -> bool {
    is_watched(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
