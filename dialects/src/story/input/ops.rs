use irloom::prelude::*;

use crate::story::common::regions::holds_only;
use crate::story::common::text::{MEDIA_MARK, SharedText};

/// All the documents that were read.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.documents", is(TopLevel), verify = |op, ir| holds_only::<Document>(op.body, ir))]
#[syntax("$body")]
#[non_exhaustive]
pub struct Documents {
    /// The documents, in the order given.
    pub body: Sequence,
}

/// One file.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.document", inside(Documents), verify = |op, ir| holds_only::<Content>(op.body, ir))]
#[syntax("$title [in $folder] $body")]
#[non_exhaustive]
pub struct Document {
    /// The file's name without its extension.
    pub title: Attr<String>,
    /// Where the files that it names are looked for first, if the command line allows that folder.
    pub folder: Attr<Option<String>>,
    /// Its paragraphs.
    pub body: Sequence,
}

/// Styled text, with pictures and sounds in it.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.paragraph", inside(Document, ListItem, Row), verify = Paragraph::check)]
#[syntax("$text [with $media] [$centred] [$quoted]")]
#[non_exhaustive]
pub struct Paragraph {
    /// U+FFFC marks the place of each picture or sound.
    pub text: Operand<Text>,
    /// The pictures and sounds, in order.
    pub media: Variadic<Asset>,
    /// It is centred, or has the look of a caption.
    pub centred: Flag,
    /// It is part of a block quotation.
    pub quoted: Flag,
}

/// A title that is no part of the running text.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.heading", inside(Document, ListItem))]
#[syntax("$text")]
#[non_exhaustive]
pub struct Heading {
    /// The title.
    pub text: Operand<Text>,
}

/// A list with bullets or numbers.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.list", inside(Document, ListItem, Command), verify = |op, ir| holds_only::<ListItem>(op.items, ir))]
#[syntax("$items")]
#[non_exhaustive]
pub struct List {
    /// Its items.
    pub items: Sequence,
}

/// One item of a list.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.item", inside(List), verify = |op, ir| holds_only::<Content>(op.body, ir))]
#[syntax("[numbered $number] $body")]
#[non_exhaustive]
pub struct ListItem {
    /// The number in front of it, as the editor shows it.
    pub number: Attr<Option<String>>,
    /// Its paragraphs and its sub-list.
    pub body: Sequence,
}

/// A table.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.table", inside(Document, ListItem, Command), verify = |op, ir| holds_only::<Row>(op.rows, ir))]
#[syntax("$rows")]
#[non_exhaustive]
pub struct Table {
    /// Its rows.
    pub rows: Sequence,
}

/// One row of a table.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.row", inside(Table), verify = |op, ir| holds_only::<Paragraph>(op.cells, ir))]
#[syntax("$cells")]
#[non_exhaustive]
pub struct Row {
    /// One paragraph for each cell.
    pub cells: Sequence,
}

/// Plain lines set apart: shaded paragraphs, or code.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.block", inside(Document, ListItem, Command))]
#[syntax("$lines")]
#[non_exhaustive]
pub struct SpecialBlock {
    /// The lines.
    pub lines: OneOrMore<String>,
}

/// Text that the writer marked as no part of the story. It may stand anywhere.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.note", is(Metadata))]
#[syntax("$mark $text")]
#[non_exhaustive]
pub struct Note {
    /// How it was marked.
    pub mark: Attr<NoteKind>,
    /// Its words.
    pub text: Attr<String>,
}

/// The ways in which a writer marks a note.
#[derive(Attribute, Clone, Copy, Debug, PartialEq, Eq)]
#[attribute(name = "input.note_kind")]
#[non_exhaustive]
pub enum NoteKind {
    /// A comment in the text.
    Comment,
    /// A comment in the margin.
    Margin,
    /// A heading.
    Heading,
    /// The document's title.
    Title,
    /// A table of contents, or an index.
    Contents,
    /// A page's header or footer.
    Header,
    /// A footnote or an endnote.
    Footnote,
    /// Struck text.
    Struck,
    /// Hidden text.
    Hidden,
    /// A tracked deletion.
    Deleted,
    /// What an empty field shows.
    Placeholder,
    /// Shaded paragraphs or a code block.
    Block,
    /// The name or description of a picture.
    Caption,
}

/// A command in brackets, of any name.
#[derive(Operation, Clone, Copy, Debug)]
#[op(name = "input.command", inside(Document, ListItem), verify = Command::check)]
#[syntax("$command [given $arguments] written $source [$malformed] [$apart] $attachment")]
#[non_exhaustive]
pub struct Command {
    /// Its name.
    pub command: Attr<String>,
    /// Its arguments.
    pub arguments: Attr<Vec<Argument>>,
    /// The whole command as it was typed, with its brackets.
    pub source: Attr<String>,
    /// What follows the name does not read as arguments.
    pub malformed: Flag,
    /// An empty paragraph stood between it and its attachment.
    pub apart: Flag,
    /// The list, table or special block that follows it, if any.
    pub attachment: Sequence,
}

/// An argument of a command or of a call.
#[derive(Attribute, Clone, Debug, Default, PartialEq)]
#[attribute(name = "input.argument")]
#[syntax("$text [as $key] [with $media] [given $call]")]
#[non_exhaustive]
pub struct Argument {
    /// The word or quoted text, or the name of the call.
    pub text: String,
    /// The parameter that it is for, unless it is positional.
    pub key: Option<String>,
    /// The picture or sound that stands in place of text.
    pub media: Option<Asset>,
    /// The arguments in parentheses after the text.
    pub call: Vec<Argument>,
}

irloom::op_set! {
    /// What a document or a list item holds.
    pub(crate) enum Content { Paragraph, Heading, List, Table, SpecialBlock, Command }
}

irloom::op_set! {
    /// What may belong to a command.
    pub(crate) enum Attachment { List, Table, SpecialBlock }
}

impl Paragraph {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        let marks: usize =
            SharedText::of(self.text, ir).spans().iter().map(|span| span.text.matches(MEDIA_MARK).count()).sum();
        let media = self.media.count(ir);
        ensure!(marks == media, "its text has {marks} places for pictures or sounds, but it has {media}");
        Ok(())
    }
}

impl Command {
    fn check(self, ir: &Ir) -> Result<(), Diagnostic> {
        holds_only::<Attachment>(self.attachment, ir)?;
        let attachments = self.attachment.ops(ir).filter(|op| op.is::<Attachment>(ir)).count();
        ensure!(attachments <= 1, "a command has at most one list, table or block");
        Ok(())
    }
}
