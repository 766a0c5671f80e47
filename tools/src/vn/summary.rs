//! A report on the terminal, and the exit status that goes with it.

use std::path::Path;

use irloom::Severity;
use irloom::io::write_output;

use super::report::{Outcome, Report};
use super::request::Task;
use crate::common::interrupt;
use crate::common::terminal::{FAULTY_COMMAND_LINE, FAULTY_INPUT, say, show_alone};

pub(super) fn print(report: &Report, task: &Task, lists_notes: bool) -> u8 {
    interrupt::end_if_caught();
    let language = report.language;
    say(&report.messages.iter().map(|message| message.render(language)).collect::<String>());
    match report.outcome {
        Outcome::Done => {}
        Outcome::Failed => return FAULTY_INPUT,
        Outcome::Refused => return FAULTY_COMMAND_LINE,
    }
    if let Some(parts) = &report.parts
        && let Err(fault) = write_output("-", |out| out.write_all(parts.as_bytes()))
    {
        show_alone(fault);
        return FAULTY_INPUT;
    }
    match task {
        Task::Graph(file) if file == Path::new("-") => {}
        Task::Play => {}
        Task::Build(path) | Task::BuildWeb(path) | Task::Graph(path) => {
            say(&format!("{}{}\n", language.pick(["Wrote ", "已写入 ", "已寫入 "]), path.display()))
        }
        Task::Check => {
            say(&notes(report, lists_notes));
            say(&format!(
                "{}{}\n",
                language.pick(["Problems found: ", "发现的问题：", "發現的問題："]),
                report.problems()
            ));
        }
    }
    let has_error = report.messages.iter().any(|message| message.severity == Severity::Error);
    if has_error || matches!(task, Task::Check) && report.problems() > 0 { FAULTY_INPUT } else { 0 }
}

fn notes(report: &Report, lists_them: bool) -> String {
    let language = report.language;
    let title = language.pick(["Notes, which the player does not see: ", "玩家看不到的笔记：", "玩家看不到的筆記："]);
    let count = format!("{title}{}", report.notes.len());
    if lists_them || report.notes.is_empty() {
        count + "\n" + &report.notes.iter().map(|note| note.render(language)).collect::<String>()
    } else {
        count + language.pick(["; -v lists them\n", "；加上 -v 可以列出\n", "；加上 -v 可以列出\n"])
    }
}
