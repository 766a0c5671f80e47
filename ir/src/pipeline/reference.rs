//! A dialect's reference page, from its definitions.

use crate::core::definition::{Arity, Content, FieldDef, OpDef, ParamDef, RegionKind, Role, Trait};
use crate::core::{Context, Diagnostics, Dialect, Registry};
use crate::rewrite::Rules;

impl Dialect {
    /// The reference page in Markdown: its ops with their rules, its types, attributes and steps.
    ///
    /// Rules that name another dialect's ops need [`Dialect::reference_in`].
    pub fn reference(&self) -> String {
        let context = Context::new(Registry::empty().with_dialect(self.clone()));
        self.reference_with(Rules::of_dialect(&context, self).ok())
    }

    /// [`Dialect::reference`], for a dialect whose rules name other dialects of this context.
    ///
    /// # Errors
    /// If a rule is faulty.
    pub fn reference_in(&self, context: &Context) -> Result<String, Diagnostics> {
        Ok(self.reference_with(Some(Rules::of_dialect(context, self)?)))
    }

    fn reference_with(&self, rules: Option<Rules>) -> String {
        let mut page = format!("# The `{}` dialect\n\n{}\n", self.name(), prose(self.doc()));
        let mut section = |title: &str, entries: Vec<String>| {
            page.extend((!entries.is_empty()).then(|| format!("\n## {title}\n{}", entries.concat())))
        };
        let op = |op: &&OpDef| {
            let traits: Vec<_> =
                Trait::ALL.iter().filter(|&&known| op.has(known)).map(|known| format!("{known:?}")).collect();
            let parents: Vec<_> = op.parents.iter().map(|parent| format!("`{}`", parent.get().name())).collect();
            let constructor = Vec::from_iter((!op.constructor.is_empty()).then(|| format!("`{}`", op.constructor)));
            let facts = [("Rust", constructor), ("Traits", traits), ("Inside", parents)];
            let facts = facts.into_iter().filter(|(_, list)| !list.is_empty());
            let facts: String = facts.map(|(title, list)| format!("\n{title}: {}.\n", list.join(", "))).collect();
            let syntax = op.syntax().map(|syntax| format!("{} {syntax}", op.name().trim_start_matches("builtin.")));
            let entry =
                entry(op.name(), op.doc(), syntax, &facts, op.all_fields().map(|(role, _, field)| (role, field)));
            let texts = Vec::from_iter(rules.iter().flat_map(|rules| rules.for_op(op)).map(|rule| rule.text.as_str()));
            if texts.is_empty() { entry } else { format!("{entry}\nRules:\n\n```text\n{}\n```\n", texts.join("\n")) }
        };
        section("Ops", self.ops().iter().map(op).collect());
        section("Types", self.types().iter().map(|ty| member('!', ty)).collect());
        section("Attributes", self.attributes().iter().map(|attribute| member('#', attribute)).collect());
        section(
            "Steps",
            self.steps().iter().map(|step| format!("\n- `--{}`: {}.\n", step.name(), step.help())).collect(),
        );
        page
    }
}

fn member(sigil: char, definition: &ParamDef) -> String {
    let name = format!("{sigil}{}", definition.name());
    let syntax = (!definition.parameters().is_empty() && definition.has_format())
        .then(|| format!("{name}<{}>", definition.syntax()));
    let cases = if definition.cases().is_empty() {
        String::new()
    } else {
        format!("\nOne of `{}`.\n", definition.cases().join("`, `"))
    };
    entry(&name, definition.doc(), syntax, &cases, definition.parameters().iter().map(|field| (Role::Attribute, field)))
}

fn entry(
    name: &str,
    doc: &str,
    syntax: Option<String>,
    facts: &str,
    fields: impl Iterator<Item = (Role, &'static FieldDef)>,
) -> String {
    let syntax = syntax.map(|syntax| format!("\n```text\n{}\n```\n", syntax.trim_end())).unwrap_or_default();
    let cell = |text: &str| text.replace('\n', " ").replace('|', "\\|");
    let rows: String = fields
        .map(|(role, field)| {
            format!("| `{}` | {} | {} |\n", field.name(), cell(&describe(role, field)), cell(&prose(field.doc())))
        })
        .collect();
    let table = if rows.is_empty() { rows } else { format!("\n| Field | Is | Means |\n|---|---|---|\n{rows}") };
    format!("\n### `{name}`\n\n{}\n{syntax}{facts}{table}", prose(doc))
}

fn describe(role: Role, field: &FieldDef) -> String {
    let content = match field.content() {
        Content::Typed(rule) => format!(": {}", rule.description()),
        Content::Constant(kind) => format!(": {kind}"),
        Content::Region(RegionKind::ControlFlow) => " with control flow".into(),
        Content::Region(RegionKind::SymbolTable) => " of symbols".into(),
        Content::Region(_) | Content::Block { .. } => String::new(),
    };
    let role = format!("{role:?}").to_lowercase();
    match field.arity() {
        Arity::One => format!("{role}{content}"),
        Arity::Optional => format!("optional {role}{content}"),
        Arity::Variadic => format!("any number of {role}s{content}"),
        Arity::OneOrMore => format!("one or more {role}s{content}"),
    }
}

/// A doc comment without rustdoc's links to Rust items, which lead nowhere on a page.
fn prose(doc: &str) -> String {
    let (mut plain, mut rest) = (String::new(), doc);
    while let Some((before, (name, after))) =
        rest.split_once("[`").and_then(|(before, link)| Some((before, link.split_once("`]")?)))
    {
        plain.extend([before, "`", name, "`"]);
        rest = after.strip_prefix('(').and_then(|target| target.split_once(')')).map_or(after, |(_, after)| after);
    }
    plain + rest
}
