//! What is asked too rarely for the index to hold it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hone_model::{ProjectId, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{LibrarySymbols, Site, SymbolId, TypeData, request};

/// Leads the worker back to a symbol.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolKey {
    pub project: ProjectId,
    pub id: SymbolId,
    /// Its own, or that of its nearest container that has one.
    pub documentation_id: Option<String>,
    /// The name in one of its declarations.
    pub site: Option<Site>,
}

/// The members of a library type that code outside the library can see.
#[derive(Serialize)]
pub struct ReadMembers {
    pub symbol: SymbolKey,
}
request!(ReadMembers -> LibrarySymbols);

/// The whole syntax of each declaration.
#[derive(Serialize)]
pub struct ReadExtents {
    pub symbol: SymbolKey,
}
request!(ReadExtents -> Vec<Site>);

/// Describes a library symbol, and after it the members of a type.
#[derive(Serialize)]
pub struct ReadSignatures {
    pub symbol: SymbolKey,
}
request!(ReadSignatures -> Vec<Signature>);

#[derive(Deserialize)]
pub struct Signature {
    pub text: String,
    /// The XML of its documentation, one element a line.
    pub documentation: Option<String>,
    /// The summary as plain text.
    pub summary: Option<String>,
}

/// A symbol's own attributes, then those that it inherits.
#[derive(Serialize)]
pub struct ReadAttributes {
    pub symbol: SymbolKey,
}
request!(ReadAttributes -> Vec<AttributeUse>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttributeUse {
    pub r#type: TypeData,
    pub inherited: bool,
    pub constructor_arguments: Vec<AttributeArgument>,
    pub named_arguments: Vec<AttributeArgument>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AttributeArgument {
    pub name: Option<String>,
    pub r#type: Option<String>,
    /// As C# would write it.
    pub value: String,
}

/// A project's options, as the compiler reads its command line, and the editorconfig values of one of its files.
#[derive(Serialize)]
pub struct ReadOptions<'a> {
    pub project: ProjectId,
    pub path: Option<&'a Path>,
}
request!(ReadOptions<'a> -> Options);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Options {
    pub compilation: CompilationOptions,
    pub language_version: String,
    pub documentation_mode: String,
    pub config: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompilationOptions {
    pub output_kind: String,
    pub nullable_context: String,
    pub allow_unsafe: bool,
    pub optimization_level: String,
    pub warning_level: u32,
    pub preprocessor_symbols: Vec<String>,
}

/// The block bodies of the methods, accessors and local functions in some files of a project.
#[derive(Serialize)]
pub struct ReadBodies<'a> {
    pub project: ProjectId,
    pub paths: Vec<&'a Path>,
}
request!(ReadBodies<'a> -> Vec<Body>);

#[derive(Deserialize)]
pub struct Body {
    pub path: PathBuf,
    pub span: Span,
    /// Nested statements count too, but blocks do not.
    pub statements: u32,
    /// Equal for bodies with the same tokens.
    pub hash: String,
}
