//! Messages as a writer reads them: in their language, and in the order of the script.

use std::path::Path;

use irloom::{Context, Diagnostic, Diagnostics, LocationKind, Severity};
use irloom_dialects::input::Language;

use super::command_line::Task;
use crate::common::terminal::say;

pub(super) fn show(context: &Context, reports: &Diagnostics, language: Language) {
    crate::common::interrupt::end_if_caught();
    let mut reports: Vec<&Diagnostic> = reports.iter().collect();
    reports.sort_by_key(|report| match report.location.primary(context) {
        LocationKind::Paragraph { source, number, .. } => (false, source.name(context), number),
        _ => (true, "", 0),
    });
    say(&reports.into_iter().map(|report| render(context, report, language)).collect::<String>());
}

fn render(context: &Context, report: &Diagnostic, language: Language) -> String {
    let severity = language.pick(match report.severity {
        Severity::Error => ["error: ", "错误：", "錯誤："],
        Severity::Warning => ["warning: ", "警告：", "警告："],
        _ => ["note: ", "提示：", "提示："],
    });
    let mut text = format!("{severity}{}\n", report.message.replace(char::is_control, " "));
    if let LocationKind::Paragraph { source, number, excerpt, .. } = report.location.primary(context) {
        let (file, words) = (source.name(context), excerpt.text(context));
        text += &match (language, matches!(super::reader(Path::new(file)), Some("md" | "txt"))) {
            (Language::English, true) => format!("  --> {file}, line {number}: {words}\n"),
            (Language::English, false) => format!("  --> {file}, paragraph {number}: {words}\n"),
            (_, true) => format!("  --> {file}，第 {number} 行：{words}\n"),
            (_, false) => format!("  --> {file}，第 {number} 段：{words}\n"),
        };
    } else if let LocationKind::Span { source, line, column, .. } = report.location.primary(context) {
        text += &format!("  --> {}:{line}:{column}\n", source.name(context));
    }
    text.extend(report.notes.iter().map(|note| format!("  {}\n", note.message)));
    text
}

/// The last line of a run that did its work.
pub(super) fn conclusion(task: &Task, problems: usize, language: Language) -> String {
    match task {
        Task::Graph(file) if file == Path::new("-") => String::new(),
        Task::Build(path) | Task::Graph(path) => {
            format!("{}{}\n", language.pick(["Wrote ", "已写入 ", "已寫入 "]), path.display())
        }
        Task::Check => format!("{}{problems}\n", language.pick(["Problems found: ", "发现的问题：", "發現的問題："])),
    }
}
