use std::path::PathBuf;

use hone_model::Span;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Identifies a symbol across frameworks, snapshots and processes. A local's id holds for one version of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SymbolId(pub u64);

impl SymbolId {
    pub const NONE: Self = Self(0);
}

/// Identifies a type as it is written in a signature, type arguments and nullability included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TypeId(pub u64);

/// A symbol's definition: never a generic instantiation, a reduced extension method or half of a partial member.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SymbolData {
    pub id: SymbolId,
    /// The token that declares it: the type's name for a constructor, `this` for an indexer, `operator` for one.
    pub name: String,
    /// Set where it differs from `name`.
    pub metadata_name: Option<String>,
    pub kind: SymbolKind,
    /// Roslyn's `TypeKind` for a named type, and its `MethodKind` for a method.
    pub subkind: Option<Subkind>,
    pub display: String,
    /// Only namespaces, named types and their members have one.
    pub documentation_id: Option<String>,
    pub accessibility: Accessibility,
    pub traits: Traits,
    /// The project file that declares it; `None` for a library symbol or a namespace.
    pub origin: Option<PathBuf>,
    pub assembly: Option<String>,
    /// The files that declare it, unless it has a `site`.
    pub files: Vec<PathBuf>,
    /// The declaration of a symbol that only its own file can name: a local, a lambda's parameter, a label.
    pub site: Option<Site>,
    pub container: SymbolId,
    /// The type of a value, the return type of a method, or a type itself.
    pub r#type: TypeId,
    pub parameters: Vec<ParameterData>,
    /// The position of a parameter or type parameter.
    pub ordinal: u32,
    /// A type's base class, the member that a member overrides, or an alias's target.
    pub base: SymbolId,
    /// A type's direct interfaces, or the interface members that a member implements for its own type.
    pub interfaces: Vec<SymbolId>,
    /// For a source class: the interface members that it takes on, each with the base class member that satisfies it.
    pub inherited: Vec<(SymbolId, SymbolId)>,
    /// For a source symbol: the simple names of its attributes and of their base classes; as written if unbound.
    pub attributes: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub path: PathBuf,
    pub span: Span,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ParameterData {
    pub name: String,
    pub r#type: TypeId,
    /// The name of Roslyn's `RefKind`.
    pub ref_kind: String,
    pub is_params: bool,
    pub is_optional: bool,
    pub default_value: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TypeData {
    pub id: TypeId,
    pub display: String,
    /// The name of Roslyn's `TypeKind`.
    pub kind: String,
    pub nullable_annotation: String,
    pub documentation_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
pub enum SymbolKind {
    Namespace,
    NamedType,
    Method,
    Property,
    Field,
    Event,
    Parameter,
    TypeParameter,
    Local,
    Label,
    RangeVariable,
    Alias,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Subkind {
    Class,
    #[serde(alias = "Structure")]
    Struct,
    Interface,
    Enum,
    Delegate,
    Extension,
    Ordinary,
    Constructor,
    #[serde(alias = "SharedConstructor")]
    StaticConstructor,
    Destructor,
    UserDefinedOperator,
    Conversion,
    ExplicitInterfaceImplementation,
    LocalFunction,
    #[serde(alias = "LambdaMethod")]
    AnonymousFunction,
    DelegateInvoke,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Accessibility {
    NotApplicable,
    Private,
    #[serde(alias = "ProtectedAndFriend")]
    ProtectedAndInternal,
    Protected,
    #[serde(alias = "Friend")]
    Internal,
    #[serde(alias = "ProtectedOrFriend")]
    ProtectedOrInternal,
    Public,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Traits(u16);

bitflags::bitflags! {
    impl Traits: u16 {
        const ABSTRACT = 1;
        const ASYNC = 1 << 1;
        const OVERRIDE = 1 << 2;
        const SEALED = 1 << 3;
        const STATIC = 1 << 4;
        const VIRTUAL = 1 << 5;
        /// Made by the compiler, as a default constructor is.
        const IMPLICIT = 1 << 6;
        const RECORD = 1 << 7;
        const EXTENSION_METHOD = 1 << 8;
        const CONST = 1 << 9;
        const EXPLICIT_IMPLEMENTATION = 1 << 10;
        /// A base class or interface of this type did not bind.
        const UNBOUND_BASE = 1 << 11;
        /// An anonymous type, one of its properties or a tuple element, identified by its shape.
        const STRUCTURAL = 1 << 12;
        /// A local that is of no use unless it is read, unlike that of a `using`, a `foreach` or a pattern.
        const PLAIN_VARIABLE = 1 << 13;
    }
}
