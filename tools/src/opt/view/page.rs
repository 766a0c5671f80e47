//! The page's data, and the HTML around it.

use std::io::{self, Write};

use irloom::pipeline::StepContext;
use irloom::syntax::ParseOptions;
use irloom::syntax::outline::Outline;
use irloom::{Diagnostic, Ir, LocationKind};
use serde::Serialize;

use super::media::Media;
use super::stage::{Lines, Stage};
use crate::common::assets::{Trip, returned_text};

#[derive(Default, Serialize)]
pub(super) struct Page {
    title: String,
    lines: Lines,
    assets: Media,
    stages: Vec<Stage>,
}

impl Page {
    pub(super) fn is_empty(&self) -> bool {
        self.stages.is_empty()
    }

    /// Prints the IR and reads it again, which tells where each name stands and what it refers to.
    pub(super) fn add(&mut self, name: &str, ir: &Ir, step: &StepContext<'_>) -> Result<(), Diagnostic> {
        if self.is_empty() {
            self.title = title(ir);
        }
        let trip = Trip::new(ir)?;
        let ir = trip.copy.as_ref().unwrap_or(ir);
        let text = ir.root().to_text(ir, &step.settings().print.clone().with_verified(true));
        let text = returned_text(ir, "<view>", text.into_bytes())?;
        let outline = Outline::new(ir, text, &ParseOptions::new().with_allow_unregistered(true));
        let mut stage = Stage::new(name, &outline, &mut self.lines, &mut self.assets);
        if let Some(before) = self.stages.last() {
            stage.changes = super::changes::between(before, &stage, &self.lines);
        }
        self.stages.push(stage);
        Ok(())
    }

    pub(super) fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let (head, body) = include_str!("page.html").split_once("</head>").expect("the template has a head");
        write!(out, "{head}<style>\n{}</style>\n</head>{body}", include_str!("page.css"))?;
        out.write_all(b"<script type=\"application/json\" id=\"data\">")?;
        serde_json::to_writer(WithoutTags(out), self)?;
        let scripts = [include_str!("listing.js"), include_str!("graph.js"), include_str!("page.js")];
        write!(out, "</script>\n<script>\n\"use strict\";\n{}</script>\n", scripts.join("\n"))
    }
}

/// The name of the first file that an op came from.
fn title(ir: &Ir) -> String {
    let source = ir.root().walk(ir).find_map(|op| match op.location(ir).primary(ir) {
        LocationKind::Span { source, .. } | LocationKind::Paragraph { source, .. } => Some(source.name(ir)),
        _ => None,
    });
    source.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or("IR").to_owned()
}

/// Writes JSON without `<`, so that no text in it can end its element or open a comment.
struct WithoutTags<'w>(&'w mut dyn Write);

impl Write for WithoutTags<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for (position, part) in bytes.split(|&byte| byte == b'<').enumerate() {
            self.0.write_all(if position == 0 { b"" } else { b"\\u003c" })?;
            self.0.write_all(part)?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
