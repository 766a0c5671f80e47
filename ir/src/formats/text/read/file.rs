//! A whole file.

use super::reader::{ParseOptions, Parsed, Reader};
use crate::core::builtin::Module;
use crate::core::{Builder, Context, Diagnostic, Diagnostics, InsertPoint, Ir, LocationKind, Trait, limits};
use crate::formats::version::check_version;
use crate::io::SourceText;

impl Ir {
    /// Reads and verifies `.ir` text. Unless it is one top-level op, it is wrapped in a `builtin.module`.
    pub fn parse(context: &Context, text: &str) -> Result<Ir, Diagnostics> {
        let input = crate::io::Input::from_bytes("<text>", text).into_text(context)?;
        let ir = Self::parse_unverified(context, &input, &ParseOptions::new())?;
        ir.verify().map(|()| ir)
    }

    /// Reads `.ir` text, reporting every syntax error. [`Ir::verify`] is left to the caller.
    pub fn parse_unverified(context: &Context, input: &SourceText, options: &ParseOptions) -> Result<Ir, Diagnostics> {
        crate::ensure!(input.text.len() as u64 <= limits::FILE_SIZE, "the text is larger than the limit of 2 GiB");
        let mut reader = Reader::new(context, &input.text, input.source, input.folder.as_deref(), options);
        reader.file().map(|()| reader.ir)
    }
}

impl Reader<'_> {
    pub(in super::super) fn file(&mut self) -> Result<(), Diagnostics> {
        self.check_version()?;
        let body = self.ir.detached_region();
        limits::with_stack(|| self.statements(body, None, 0));
        self.ir.has_begun_root = false;
        self.report_undefined_values();
        if !self.errors.is_empty() {
            let place = |error: &Diagnostic| match error.location.kind(&self.ir) {
                LocationKind::Span { line, column, .. } => (line, column),
                _ => (0, 0),
            };
            self.errors.sort_by_key(place);
            return Err(self.errors.drain(..).collect());
        }
        let ops = body.entry(&self.ir);
        let only = ops
            .and_then(|ops| ops.first_op(&self.ir))
            .filter(|op| op.next(&self.ir).is_none() && op.has(&self.ir, Trait::TopLevel));
        let root = match only {
            Some(only) => Builder::detached(&mut self.ir).insert(only),
            None => {
                let location = self.locate(0..0);
                self.ir.enter_region(body);
                let module = Module::build(Builder::detached(&mut self.ir).set_location(location));
                let end = InsertPoint::End(module.body.block(&self.ir));
                if let Some(ops) = ops {
                    ops.move_ops_to(&mut self.ir, end);
                }
                *module
            }
        };
        self.ir.set_root(root);
        Ok(())
    }

    fn check_version(&mut self) -> Parsed<()> {
        let Some(rest) = self.lexer.text.strip_prefix("// irloom format ") else { return Ok(()) };
        // Any other word there makes it an ordinary comment.
        let stated = rest.split_whitespace().next().filter(|_| rest.starts_with(|c: char| c.is_ascii_digit()));
        stated.map_or(Ok(()), check_version).map_err(|refusal| self.error(0..0, refusal))
    }
}
