//! `--vn-graph`: the story's branches as an SVG picture, laid out in rows from the start downwards.

use std::fmt::Write;

use irloom::prelude::*;
use unicode_width::UnicodeWidthChar;

use super::foresight::{Foresight, Survey};
use super::formula::Variables;
use super::map::{Passage, StoryMap};
use super::ops::{Instruction, Jump, Label, Say, Story};
use super::variable_ops::{Branch, Term};
use crate::story::common::language::{Language, reporting};

const BOX: (usize, usize) = (230, 68);
const PITCH: (usize, usize) = (254, 124);
const MARGIN: usize = 40;
const LANE: usize = 14;

const STYLE: &str = "text{font:13px sans-serif;fill:#1f2933}.title{font-weight:bold}.count{fill:#616e7c;font-size:11px}\
    rect{fill:#f5f7fa;stroke:#7b8794}.chapter rect{fill:#dcebfb;stroke:#2f6fb3}.option rect{fill:#fff4d6;stroke:#c99a2e}\
    .condition rect{fill:#e6f4ea;stroke:#3b8a55}.rule{fill:#1d6b3a;font-style:italic}\
    .unreached rect{fill:#fde8e8;stroke:#c53030;stroke-dasharray:5 3}\
    .edge{fill:none;stroke:#52606d;stroke-width:1.4;marker-end:url(#tip)}.call{stroke-dasharray:5 4}";

pub(super) fn step() -> Step {
    let help = "Draw the story's branches as an SVG picture, or as a web page if FILE ends in .html";
    reporting(Step::backend("vn-graph", help, run)).with_argument("FILE").takes::<Story>()
}

fn run(ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostics> {
    let picture = graph(ir, Language::of(step));
    let is_page = step
        .argument()
        .extension()
        .is_some_and(|own| ["html", "htm"].iter().any(|page| own.eq_ignore_ascii_case(page)));
    let title = Language::of(step).pick(["Branches", "分支图", "分支圖"]);
    let head = if is_page {
        format!("<!DOCTYPE html>\n<meta charset=\"utf-8\">\n<title>{title}</title>\n")
    } else {
        String::new()
    };
    Ok(irloom::io::write_output(step.argument(), |out| out.write_all((head + &picture).as_bytes()))?)
}

/// The passages in an order in which only the edges that close a loop go backwards.
fn forward_order(map: &StoryMap, is_hidden: &[bool]) -> Vec<usize> {
    let mut seen = is_hidden.to_vec();
    let mut order = Vec::new();
    for root in map.start.into_iter().chain(0..map.passages.len()) {
        let mut pending = vec![(root, false)];
        let first = order.len();
        while let Some((index, is_done)) = pending.pop() {
            if is_done {
                order.push(index);
            } else if !std::mem::replace(&mut seen[index], true) {
                pending.push((index, true));
                pending.extend(map.passages[index].targets().map(|target| (target, false)));
            }
        }
        order[first..].reverse();
    }
    order
}

/// The column and row of each passage.
fn arrange(map: &StoryMap, is_hidden: &[bool]) -> Vec<(usize, usize)> {
    let mut cells = vec![(0, 0); map.passages.len()];
    let mut is_placed = vec![false; cells.len()];
    let mut next_column = vec![0; cells.len()];
    let mut wanted_column = vec![None; cells.len()];
    for index in forward_order(map, is_hidden) {
        let row = cells[index].1;
        let column = next_column[row].max(wanted_column[index].unwrap_or(0));
        (cells[index].0, next_column[row], is_placed[index]) = (column, column + 1, true);
        for target in map.passages[index].targets().filter(|&target| !is_placed[target]) {
            cells[target].1 = cells[target].1.max(row + 1);
            wanted_column[target] = Some(wanted_column[target].map_or(column, |known: usize| known.min(column)));
        }
    }
    cells
}

/// What leads to a passage.
#[derive(Clone, Default)]
struct Way {
    option: Option<String>,
    /// The condition, in words.
    rule: Option<String>,
}

fn ways(ir: &Ir, map: &StoryMap, variables: &Variables, language: Language) -> Vec<Way> {
    let mut ways = vec![Way::default(); map.passages.len()];
    let rule = |condition: Item| {
        let condition = variables.describe(&variables.formula(condition, ir));
        language.format(["if {0}", "如果 {0}", "如果 {0}"], &[&condition])
    };
    for passage in &map.passages {
        match passage.block.terminator(ir).and_then(|end| end.cast(ir)) {
            Some(Instruction::Menu(menu)) => {
                for ((text, offer), &target) in menu.options.iter(ir).zip(menu.offers(ir)).zip(&passage.next) {
                    ways[target] = Way { option: Some(text), rule: offer.map(|offer| rule(offer.condition.raw(ir))) };
                }
                if let Some(&fallback) = passage.next.get(menu.options.count(ir)) {
                    ways[fallback].rule =
                        Some(language.pick(["if no option is left", "没有选项时", "沒有選項時"]).into());
                }
            }
            Some(Instruction::Branch(branch)) => {
                ways[passage.next[0]].rule = Some(rule(branch.condition.raw(ir)));
                ways[passage.next[1]].rule = Some(language.pick(["otherwise", "否则", "否則"]).into());
            }
            _ => {}
        }
    }
    ways
}

/// Leads the edges past each passage that is only the empty `Else` or the bare test of an `ElseIf`, and marks those.
fn skip_empty_cases(ir: &Ir, map: &mut StoryMap) -> Vec<bool> {
    let mut is_hidden = vec![false; map.passages.len()];
    let sources = map.sources();
    let is_branch = |block: Block| block.terminator(ir).is_some_and(|end| end.is::<Branch>(ir));
    for index in (0..map.passages.len()).rev() {
        if !is_branch(map.passages[index].block) {
            continue;
        }
        let otherwise = map.passages[index].next[1];
        let block = map.passages[otherwise].block;
        let is_empty =
            block.ops(ir).all(|op| op.is::<Term>(ir) || op.is::<Label>(ir) || op.is::<Jump>(ir) || op.is::<Branch>(ir));
        if is_empty && otherwise > index && sources[otherwise].len() == 1 {
            let beyond = std::mem::take(&mut map.passages[otherwise].next);
            map.passages[index].next.splice(1..2, beyond);
            is_hidden[otherwise] = true;
        }
    }
    is_hidden
}

/// Marks the empty passages that are left behind an `If` or a menu whose cases all go elsewhere.
fn skip_leftovers(ir: &Ir, map: &mut StoryMap, is_hidden: &mut [bool]) {
    let mut sources: Vec<usize> = map.sources().iter().map(Vec::len).collect();
    for (index, passage) in map.passages.iter_mut().enumerate() {
        let is_empty = passage.block.ops(ir).all(|op| op.is::<Label>(ir) || op.has(ir, Trait::Terminator));
        if is_empty && sources[index] == 0 && !passage.is_entry && passage.next.len() < 2 {
            passage.next.drain(..).for_each(|target| sources[target] -= 1);
            is_hidden[index] = true;
        }
    }
}

/// The story's branches as an SVG picture. Each box has the position of its block among all blocks in `data-passage`.
///
/// # Panics
/// If the root is no [`Story`].
pub fn graph(ir: &Ir, language: Language) -> String {
    draw(ir, Survey::of(ir), language)
}

pub(super) fn draw(ir: &Ir, survey: Survey, language: Language) -> String {
    let Survey { mut map, variables, foresight: Foresight { reached, .. } } = survey;
    let ways = ways(ir, &map, &variables, language);
    let mut is_hidden = skip_empty_cases(ir, &mut map);
    skip_leftovers(ir, &mut map, &mut is_hidden);
    let cells = arrange(&map, &is_hidden);
    let corner = |index: usize| (MARGIN + cells[index].0 * PITCH.0, MARGIN + cells[index].1 * PITCH.1);
    let right = MARGIN + cells.iter().map(|cell| cell.0 + 1).max().unwrap_or(1) * PITCH.0;
    let mut edges = Vec::new();
    for (from, passage) in map.passages.iter().enumerate() {
        edges.extend(passage.targets().enumerate().map(|(position, to)| (from, to, position < passage.calls.len())));
    }

    // An edge that skips rows or goes back runs in a lane on the right, which is free again below its last row.
    edges.sort_by_key(|&(from, to, _)| cells[from].1.min(cells[to].1));
    let mut body = String::new();
    let mut lanes = Vec::<usize>::new();
    for (from, to, is_call) in edges {
        let x1 = corner(from).0 + BOX.0 / 2;
        let y1 = corner(from).1 + BOX.1;
        let x2 = corner(to).0 + BOX.0 / 2;
        let y2 = corner(to).1;
        let path = if cells[to].1 == cells[from].1 + 1 {
            format!("M{x1} {y1}C{x1} {} {x2} {} {x2} {y2}", y2 - 12, y1 + 12)
        } else {
            let top = cells[from].1.min(cells[to].1);
            let bottom = cells[from].1.max(cells[to].1);
            let lane = lanes.iter().position(|&last_row| last_row < top).unwrap_or(lanes.len());
            lanes.resize(lanes.len().max(lane + 1), 0);
            lanes[lane] = bottom;
            let nudge = 8 + lane % 4 * 4;
            format!("M{} {y1}v{nudge}H{}V{}H{}V{y2}", x1 + 60, right + lane * LANE, y2 - nudge - 6, x2 + 60)
        };
        let _ = writeln!(body, "<path class=\"edge{}\" d=\"{path}\"/>", if is_call { " call" } else { "" });
    }
    for (index, passage) in map.passages.iter().enumerate().filter(|&(index, _)| !is_hidden[index]) {
        let role = Role { index, way: &ways[index], is_start: map.start == Some(index), is_reached: reached[index] };
        node(&mut body, ir, passage, &role, corner(index), language);
    }
    let width = right + lanes.len() * LANE + MARGIN / 2;
    let height = MARGIN + cells.iter().map(|cell| cell.1 + 1).max().unwrap_or(1) * PITCH.1;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" style=\"background:#fff\">\n\
         <style>{STYLE}</style>\n\
         <marker id=\"tip\" markerWidth=\"7\" markerHeight=\"6\" refX=\"7\" refY=\"3\" orient=\"auto\">\
         <path d=\"M0 0L7 3L0 6z\" fill=\"#52606d\"/></marker>\n{body}</svg>\n"
    )
}

struct Role<'a> {
    index: usize,
    way: &'a Way,
    is_start: bool,
    is_reached: bool,
}

/// A label as the writer gave it, or what one that was made up stands for.
fn plain_label(label: &str, language: Language) -> String {
    let stem = label.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
    match stem.strip_suffix("_header") {
        Some(menu) if !menu.starts_with("anon_menu_") => menu.to_owned(),
        Some(_) => language.pick(["The player chooses", "玩家选择", "玩家選擇"]).to_owned(),
        None if stem.ends_with("_exit") => language.pick(["Then", "然后", "然後"]).to_owned(),
        None => label.to_owned(),
    }
}

fn node(body: &mut String, ir: &Ir, passage: &Passage, role: &Role<'_>, (x, y): (usize, usize), language: Language) {
    let ops = || passage.block.ops(ir);
    let label = ops().find_map(|op| op.cast::<Label>(ir)).map(|label| label.label.get(ir)).unwrap_or_default();
    let (class, title) = match role.way {
        _ if passage.is_entry => ("chapter", passage.function.sym_name.get(ir).text(ir).into_owned()),
        Way { option: Some(option), .. } => ("option", option.clone()),
        Way { rule: Some(rule), .. } => ("condition", rule.clone()),
        _ => ("passage", plain_label(&label, language)),
    };
    let lines: Vec<Say> = ops().filter_map(|op| op.cast(ir)).collect();
    // An option's condition takes the place of its first line.
    let (style, first_line) = match role.way {
        Way { option: Some(_), rule: Some(rule) } => ("rule", rule.clone()),
        _ => ("line", lines.first().map(|say| say.text.get(ir).plain()).unwrap_or_default()),
    };
    let mut facts = vec![language.format(["lines: {0}", "{0} 句", "{0} 句"], &[&lines.len()])];
    let marks = [
        (role.is_start, ["start", "开头", "開頭"]),
        (passage.next.is_empty(), ["end", "结束", "結束"]),
        (!role.is_reached, ["unreachable", "无法到达", "無法到達"]),
    ];
    facts.extend(marks.into_iter().filter(|mark| mark.0).map(|mark| language.pick(mark.1).to_owned()));
    let _ = writeln!(
        body,
        "<g class=\"{}\" data-passage=\"{}\" transform=\"translate({x} {y})\"><title>{}\n{}</title><rect width=\"{}\" height=\"{}\" rx=\"7\"/>\
         <text class=\"title\" x=\"10\" y=\"20\">{}</text><text class=\"{style}\" x=\"10\" y=\"40\">{}</text>\
         <text class=\"count\" x=\"10\" y=\"58\">{}</text></g>",
        if role.is_reached { class } else { "unreached" },
        role.index,
        markup(&title, 400),
        markup(&first_line, 400),
        BOX.0,
        BOX.1,
        markup(&title, 25),
        markup(&first_line, 29),
        facts.join(" · ")
    );
}

/// The text as XML, cut to a width in which a Chinese character counts 2.
fn markup(text: &str, mut room: usize) -> String {
    let mut markup = String::new();
    for c in text.chars() {
        let Some(left) = room.checked_sub(c.width().unwrap_or(1)) else { return markup + "…" };
        room = left;
        match c {
            '&' => markup.push_str("&amp;"),
            '<' => markup.push_str("&lt;"),
            '>' => markup.push_str("&gt;"),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => markup.push(' '),
            _ => markup.push(c),
        }
    }
    markup
}
