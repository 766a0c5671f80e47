//! The manual's command reference.

use std::fmt::Write;

use super::vocabulary::{Arity, COLORS, COMMANDS, Follows, IMAGES, PLACEMENTS, SETTINGS, Signature, TRANSITIONS, Word};
use crate::story::common::language::Language;

/// Every command, call and setting with all of its spellings, as a Markdown page.
///
/// Both kinds of Chinese give the page in simplified characters.
pub fn command_reference(language: Language) -> String {
    let side = usize::from(language != Language::English);
    let mut page = [
        "# Command reference\n\nEvery spelling works in every script, in any letter case. `?` marks a parameter that may be left out, and `…` one that \
         takes several values. Only a command's first parameter may go without its name; in a placement all may.\n",
        "# 命令参考\n\n每种写法在任何剧本中都可以使用，不区分大小写。`?` 表示参数可以省略，`…` 表示可以给出多个值。\
         命令只有第一个参数可以不写参数名；位置表达式的所有参数都可以不写。\n",
    ][side]
        .to_owned();
    section(&mut page, ["Commands", "命令"], COMMANDS, side);
    section(&mut page, ["List settings", "列表设置"], SETTINGS, side);
    section(&mut page, ["Images", "图片表达式"], IMAGES, side);
    section(&mut page, ["Transitions", "转场"], TRANSITIONS, side);
    section(&mut page, ["Placements", "位置表达式"], PLACEMENTS, side);
    let _ = write!(page, "\n## {}\n\n- `#rrggbb`, `#rrggbbaa`\n", ["Colours", "颜色"][side]);
    COLORS.iter().for_each(|(name, value)| _ = writeln!(page, "- {} = `{value}`", spelled(*name, side)));
    page
}

/// The spellings, with the reader's own first.
fn spelled(word: Word, side: usize) -> String {
    let mut languages: Vec<&str> = word.0.split('/').collect();
    let first = side.min(languages.len() - 1);
    languages.rotate_left(first);
    let mut spellings: Vec<String> = Vec::new();
    for spelling in languages.iter().flat_map(|synonyms| synonyms.split(',')).map(|text| format!("`{text}`")) {
        if !spellings.contains(&spelling) {
            spellings.push(spelling);
        }
    }
    spellings.join(" ")
}

fn section<K>(page: &mut String, title: [&str; 2], table: &[Signature<K>], side: usize) {
    let heading = ["| Name | Takes | Effect |", "| 名称 | 参数 | 作用 |"][side];
    let _ = write!(page, "\n## {}\n\n{heading}\n|---|---|---|\n", title[side]);
    for signature in table {
        let parameters = signature.parameters.iter().map(|&(name, arity)| {
            let mark = match arity {
                Arity::One => "",
                Arity::Optional => " ?",
                Arity::Many => " …",
            };
            spelled(name, side) + mark
        });
        let follows = match signature.follows {
            Follows::Nothing => None,
            Follows::List => Some(["a list after it", "其后的列表"]),
            Follows::Table => Some(["a table after it", "其后的表格"]),
            Follows::Block => Some(["a code block or shaded paragraphs after it", "其后的代码块或带底色的段落"]),
        };
        let takes: Vec<String> = parameters.chain(follows.map(|text| text[side].to_owned())).collect();
        let _ = writeln!(
            page,
            "| {} | {} | {} |",
            spelled(signature.name, side),
            takes.join("<br>"),
            signature.effect[side]
        );
    }
}
