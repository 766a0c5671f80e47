//! What `vn` has to tell a writer.

use irloom::{Ir, Severity};
use irloom_dialects::input::{Language, NoteKind};

use super::places::Place;

/// The result of [`build`](crate::vn::build).
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// How far the work came.
    pub outcome: Outcome,
    /// The language of the messages.
    pub language: Language,
    /// In the order of the scripts.
    pub messages: Vec<Message>,
    /// All the text that was marked as no part of the story, in the order of the scripts.
    pub notes: Vec<Note>,
    /// After a check, a table of each character's lines and words.
    pub parts: Option<String>,
    /// For [`Task::Play`](super::Task::Play), the story, which a `Player` of `irloom_dialects::player` takes.
    pub story: Option<Ir>,
}

/// How far the work came.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The task was carried out, though the scripts may have mistakes.
    Done,
    /// A script could not be read, or the output could not be written.
    Failed,
    /// The request itself is faulty.
    Refused,
}

/// A mistake or a remark.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    /// A mistake in a script is a warning, or with the option `strict` an error.
    pub severity: Severity,
    /// One line, which ends in the code of its kind.
    pub text: String,
    /// Further lines.
    pub details: Vec<String>,
    /// Absent if it is about no one place.
    pub place: Option<Place>,
}

/// Text that the player will not see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Note {
    /// How the writer marked it.
    pub kind: NoteKind,
    /// Its words.
    pub text: String,
    /// Where it stands.
    pub place: Option<Place>,
}

impl Report {
    /// The number of errors and warnings.
    pub fn problems(&self) -> usize {
        self.messages.iter().filter(|message| matches!(message.severity, Severity::Error | Severity::Warning)).count()
    }
}

fn colon(language: Language) -> &'static str {
    language.pick([": ", "：", "："])
}

/// A document's text must not steer the terminal.
fn line(text: &str) -> String {
    text.replace(char::is_control, " ") + "\n"
}

impl Message {
    /// Its lines, for a terminal.
    pub fn render(&self, language: Language) -> String {
        let severity = language.pick(match self.severity {
            Severity::Error => ["error", "错误", "錯誤"],
            Severity::Warning => ["warning", "警告", "警告"],
            _ => ["note", "提示", "提示"],
        });
        let mut text = line(&format!("{severity}{}{}", colon(language), self.text));
        if let Some(place) = &self.place {
            let colon = if place.opening.is_empty() { "" } else { colon(language) };
            text += &line(&format!("  --> {}{colon}{}", place.render(language), place.opening));
        }
        text.extend(self.details.iter().map(|detail| format!("  {detail}\n")));
        text
    }
}

impl Note {
    /// Its line, for a terminal.
    pub fn render(&self, language: Language) -> String {
        let kind = language.pick(match self.kind {
            NoteKind::Margin => ["margin comment", "批注", "批註"],
            NoteKind::Heading => ["heading", "标题", "標題"],
            NoteKind::Title => ["title", "文档标题", "文件標題"],
            NoteKind::Contents => ["contents", "目录", "目錄"],
            NoteKind::Header => ["header or footer", "页眉或页脚", "頁首或頁尾"],
            NoteKind::Footnote => ["footnote", "脚注", "註腳"],
            NoteKind::Struck => ["struck", "删除线", "刪除線"],
            NoteKind::Hidden => ["hidden", "隐藏文字", "隱藏文字"],
            NoteKind::Deleted => ["deleted", "已删除", "已刪除"],
            NoteKind::Placeholder => ["empty field", "占位文字", "佔位文字"],
            NoteKind::Block => ["shaded or fenced", "底色或代码块", "底色或程式碼區塊"],
            NoteKind::Caption => ["name of a picture", "图片名", "圖片名"],
            _ => ["comment", "注释", "註釋"],
        });
        let place = self.place.as_ref().map(|place| place.render(language) + colon(language)).unwrap_or_default();
        line(&format!("  {place}[{kind}] {}", self.text))
    }
}
