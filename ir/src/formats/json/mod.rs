//! The JSON form: flat tables whose rows name earlier rows by number, so depth costs no stack.

mod export;
mod import;

use serde::{Deserialize, Serialize};

const FORMAT_NAME: &str = "irloom";

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    /// Types and constants, which may hold each other.
    entries: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<(String, u32)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    resources: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sources: Vec<String>,
    /// The root first, and each op before those that it holds.
    ops: Vec<OpRow>,
    blocks: Vec<BlockRow>,
}

/// A string, or its bytes if it is not UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Bytes {
    Text(String),
    Raw(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Entry {
    /// A builtin type of one word, or a type that is kept as text.
    Type(String),
    FunctionType {
        inputs: Vec<u32>,
        results: Vec<u32>,
    },
    DialectType {
        name: String,
        parameters: Vec<u32>,
    },
    Unit,
    /// An integer, float or decimal as its literal, and its type.
    Number(String, u32),
    String(Bytes),
    Text(Vec<SpanRow>),
    Asset {
        name: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        base64: Option<String>,
    },
    Symbol(Vec<Bytes>),
    /// A type as a constant.
    OfType(u32),
    List(Vec<u32>),
    Dictionary(Vec<(Bytes, u32)>),
    Case {
        name: String,
        case: String,
    },
    Dialect {
        name: String,
        parameters: Vec<u32>,
    },
    Opaque(String),
    /// An earlier constant, given a type.
    Typed(u32, u32),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SpanRow {
    text: String,
    #[serde(skip_serializing_if = "is_default")]
    bold: bool,
    #[serde(skip_serializing_if = "is_default")]
    italic: bool,
    #[serde(skip_serializing_if = "is_default")]
    color: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    highlight: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct OpRow {
    name: Bytes,
    /// The block that holds it; absent for the root.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    block: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    results: Vec<ValueRow>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    operands: Vec<OperandRow>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    successors: Vec<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    properties: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attributes: Vec<(Bytes, u32)>,
    /// The blocks of each region.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    regions: Vec<Vec<u32>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<LocationRow>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum OperandRow {
    Value(u32),
    Constant(u32),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ValueRow {
    /// Unique among the document's values.
    id: u32,
    #[serde(rename = "type")]
    ty: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<LocationRow>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct BlockRow {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    arguments: Vec<ValueRow>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LocationRow {
    /// Source, line, column and length.
    Span(u32, u32, u32, u32),
    /// Source, number and first words.
    Paragraph(u32, u32, String),
    Fused(Vec<LocationRow>),
    Opaque(String),
}
