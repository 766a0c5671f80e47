//! `vn play`.

use std::io::{BufWriter, IsTerminal};

use irloom_dialects::player::{Manner, Player};

use super::report::{Message, Report};
use crate::common::progress;
use crate::common::streams::is_colored;
use crate::common::terminal::{FAULTY_INPUT, say};

/// How to play.
pub(super) struct Playing {
    /// The chapter to start from.
    pub(super) from: Option<String>,
    pub(super) is_transcript: bool,
}

/// Gives the exit status.
pub(super) fn play(report: &Report, playing: &Playing) -> u8 {
    let Some(story) = &report.story else { return FAULTY_INPUT };
    let answers = std::io::stdin();
    let output = std::io::stdout();
    let manner = if playing.is_transcript {
        Manner::Transcript
    } else {
        Manner::Text { waits: answers.is_terminal() && output.is_terminal(), is_styled: is_colored(&output) }
    };
    progress::hide();
    let player = Player::new(story, report.language);
    match player.play(playing.from.as_deref(), manner, &mut answers.lock(), &mut BufWriter::new(output.lock())) {
        Ok(()) => 0,
        Err(fault) => {
            let message = Message { severity: fault.severity, text: fault.message, details: Vec::new(), place: None };
            say(&message.render(report.language));
            FAULTY_INPUT
        }
    }
}
